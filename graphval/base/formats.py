"""The version of what graphval stores. docs/appendix/results.md lists what each version holds."""

FORMAT = 3
