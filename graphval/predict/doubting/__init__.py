"""Finding the stored labels that are probably wrong."""
