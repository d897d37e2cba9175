"""Graphs from files and from other libraries, and results to files."""
