"""Audits: people answer for a random sample of predictions, so nothing is assumed about the labels."""
