"""Applying a repair plan. `writer.apply` takes actions from anywhere, and needs no dbt run."""
