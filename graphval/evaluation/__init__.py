"""Evaluation protocols, metrics and the comparison of classifiers."""
