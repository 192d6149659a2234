"""Loads the sources that have meta.tieout into PostgreSQL."""
