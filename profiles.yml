tieout_examples:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('TIEOUT_WAREHOUSE', 'tieout.duckdb') }}"
      threads: 4
      plugins:
        - module: tieout.plugin
      # The file's lock blocks a build while an analyst has it open. This waits about a minute.
      retries:
        connect_attempts: 6
      config_options:
        autoinstall_known_extensions: false
        # The default format does not open in the DuckDB 1.4 and 1.5 clients.
        storage_compatibility_version: v1.4.0
        preserve_insertion_order: false
        # Landed exports are on this disk, and are read faster without it.
        enable_external_file_cache: false

    postgres:
      type: postgres
      host: "{{ env_var('PGHOST', '127.0.0.1') }}"
      port: "{{ env_var('PGPORT', '5432') | as_number }}"
      user: "{{ env_var('PGUSER', 'tieout') }}"
      password: "{{ env_var('DBT_ENV_SECRET_PGPASSWORD', '') }}"
      dbname: "{{ env_var('PGDATABASE', 'tieout') }}"
      schema: tieout
      threads: 4

    # With no password. dbt-trino's docs have the other ways to sign in.
    trino:
      type: trino
      method: none
      host: "{{ env_var('TRINO_HOST', '127.0.0.1') }}"
      port: "{{ env_var('TRINO_PORT', '8080') | as_number }}"
      user: "{{ env_var('TRINO_USER', 'tieout') }}"
      database: "{{ env_var('TRINO_CATALOG', 'iceberg') }}"
      schema: tieout
      threads: 4

    # Spark on this machine. docs/engines.md says how to move to a cluster.
    spark:
      type: spark
      method: session
      host: 127.0.0.1
      schema: tieout
      threads: 2
      server_side_parameters:
        spark.master: "{{ env_var('TIEOUT_SPARK_MASTER', 'local[2]') }}"
        spark.driver.host: 127.0.0.1
        spark.driver.bindAddress: 127.0.0.1
        spark.ui.enabled: "false"
        # The default of 100 is too few for the chain of steps in a match.
        spark.sql.analyzer.maxIterations: "1000"
        spark.sql.shuffle.partitions: "{{ env_var('TIEOUT_SPARK_PARTITIONS', '4') }}"
