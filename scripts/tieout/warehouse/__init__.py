"""A connection on which the macros run, and a warehouse that lasts for one command."""
