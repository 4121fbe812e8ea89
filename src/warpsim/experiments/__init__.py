"""The classic questions about a multiprocessor, each answered by running it."""
