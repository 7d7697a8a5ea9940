"""Classifiers: one file per method, behind the protocol in `protocol.py`."""
