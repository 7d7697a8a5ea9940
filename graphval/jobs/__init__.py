"""Unattended jobs: a file of tasks, each validated, gated and reported."""
