"""SWIFT MT942, the report of a day so far. Its lines are those of MT940, whose reader takes both messages."""

from tieout.sources.readers.settlement.mt940 import read

__all__ = ["read"]
