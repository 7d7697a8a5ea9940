"""`classify` and `validate`: their settings, the choice of a bound, and their results."""
