"""The web service: pages for reviewers and owners, and an API. It parses and renders; the workflows do the rest."""
