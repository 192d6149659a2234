"""A bank reconciliation from month to month: its folder, a person's review, and signing."""
