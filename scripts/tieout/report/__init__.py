"""Draws results for people. It reads what the macros found, and judges nothing itself."""
