"""Methods that find good partitions without proving anything."""
