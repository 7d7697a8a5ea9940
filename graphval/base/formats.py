"""The version of what graphval stores. docs/results.md lists what each version holds."""

FORMAT = 3
