"""A clock for tieout's modules alone. Other threads sleep too, as that of Spark's client does, and would spin on it."""

import time
from types import SimpleNamespace


def skip_waits(monkeypatch, *modules, meanwhile=lambda: None):
    """These modules sleep no more, though their clock moves on. The list fills with their waits."""
    waits = []

    def sleep(seconds):
        waits.append(seconds)
        meanwhile()

    clock = SimpleNamespace(sleep=sleep, monotonic=lambda: time.monotonic() + sum(waits))
    for module in modules:
        monkeypatch.setattr(f"tieout.{module}.time", clock)
    return waits
