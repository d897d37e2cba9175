"""The certificate format and its checker. Nothing here imports the solver or the heuristics."""
