"""Keeping a search in a file, and going on from it. `docs/code.md` describes the format."""
