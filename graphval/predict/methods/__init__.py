"""The ways to a bound, each an object. A new one is a file here and an entry in `choice.METHODS`."""
