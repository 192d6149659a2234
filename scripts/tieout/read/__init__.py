"""How one export is understood."""
