"""The check that the labelled nodes look like the declared random sample."""
