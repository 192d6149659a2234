"""Finds a source's files: on this disk or at a URL, in folders, zip files and Delta tables."""
