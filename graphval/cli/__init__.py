"""The command line: a file per command, which parses and prints only."""
