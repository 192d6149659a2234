"""Whether the run log is whole, and whether a run gives the same results when it is built again."""
