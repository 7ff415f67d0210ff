geolect:
  target: study
  outputs:
    study:
      type: duckdb
      path: "{{ env_var('GEOLECT_DB', 'geolect.duckdb') }}"
      threads: "{{ env_var('GEOLECT_THREADS', '2') | as_number }}"
      config_options:
        autoinstall_known_extensions: false
        # Keeping rows in order doubles the time to take them in. Models say `order by` if it matters.
        preserve_insertion_order: false
        # From this version on, DuckDB stores text faster and in less room.
        storage_compatibility_version: v1.3.0
      plugins:
        - module: geolect.build.dbt_plugin
      # The app holds the file for a moment at a time, so wait for it rather than fail.
      retries:
        connect_attempts: 4
        retryable_exceptions: [IOException]
