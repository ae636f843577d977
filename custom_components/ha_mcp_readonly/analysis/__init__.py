"""Reasoning about the home. It does no I/O of its own and reads only through sources."""
