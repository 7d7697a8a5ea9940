"""Whom to label next."""
