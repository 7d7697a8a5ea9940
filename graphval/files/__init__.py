"""Reading, generating and exporting networks as files."""
