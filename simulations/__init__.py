"""Networks, sampling and scenarios that the tests and the benchmarks share."""
