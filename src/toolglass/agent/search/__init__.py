"""Finding the few tools that a question needs among many."""
