"""Runs and audits saved as files under GRAPHVAL_HOME."""
