"""Results for people: terminal text, HTML and figures."""
