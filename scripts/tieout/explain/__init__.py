"""Where one row came from, and what became of it."""
