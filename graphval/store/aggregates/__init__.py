"""Totals over each node's neighbours, computed by Cypher."""
