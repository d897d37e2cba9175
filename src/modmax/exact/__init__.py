"""Methods that bound modularity from above. `docs/method.md` explains the mathematics."""
