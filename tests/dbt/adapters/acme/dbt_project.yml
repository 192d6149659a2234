name: dbt_acme
version: 1.0.0
config-version: 2
