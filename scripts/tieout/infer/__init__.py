"""Types, keys and roles, from an export's data and the flags."""
