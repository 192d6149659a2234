"""How xdist deals the tests: a module stays together, as it shares builds, and long ones start first."""

import pytest

# Each has few tests that take long, and would leave one core idle if it came last.
_LONGEST = (
    "test_engines",
    "test_state_machine",
    "test_agreement_machine",
    "test_changes_machine",
    "test_run_log",
    "test_manual",
    "test_install",
    "test_bank_exports",
    "test_shipped",
)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        # Spark's tests and Trino's have groups of their own, so that each server starts once.
        items.sort(key=lambda item: (not item.get_closest_marker("xdist_group"), item.path.stem not in _LONGEST))
        for item in items:
            if not item.get_closest_marker("xdist_group"):
                item.add_marker(pytest.mark.xdist_group(item.nodeid.partition("::")[0]))
