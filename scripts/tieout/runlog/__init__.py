"""What outlives a run: the chain, the results file and the watcher's log."""
