"""What a branch may have changed, and whether its tables are those of its code."""
