"""A user's dbt project. No other package imports dbt, or reads the files that dbt keeps for itself."""
