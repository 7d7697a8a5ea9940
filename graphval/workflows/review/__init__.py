"""Reviewing nodes one at a time: what the web service does, with no web in it."""
