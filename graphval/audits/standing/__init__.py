"""The standing audit: one guarantee that holds on every night together. See docs/standing-audit.md."""
