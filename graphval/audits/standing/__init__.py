"""The standing audit: one guarantee that holds on every night together. See docs/appendix/standing-audit.md."""
