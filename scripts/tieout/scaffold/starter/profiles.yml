PROJECT_NAME:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: warehouse.duckdb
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
