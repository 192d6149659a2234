name: dbt_heir
version: 1.0.0
config-version: 2
