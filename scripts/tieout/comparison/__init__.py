"""Compares two exports, tables or databases, with no project."""
