"""Graphs, partitions, modularity and the plumbing that every method shares."""
