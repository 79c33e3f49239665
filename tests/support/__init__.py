"""What tests and benchmarks share: servers, data and the command line."""
