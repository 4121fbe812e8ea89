"""When it happens: a cycle-level model of the multiprocessors and their memory."""
