# The hooks that start and end each run write these tables.
sources:
  - name: run
    schema: staging
    tables:
      - name: settings
        description: One row. The checked settings of this run, its input files and their digests.
  - name: study
    schema: main
    tables:
      - name: analysis_status
        description: A row per area of analysis.
        columns:
          - {name: area, data_type: varchar, description: "The area, as `--only` names it."}
          - {name: status, data_type: varchar, description: "built, skipped or outdated. An area is outdated if a partial or failed run did not rebuild its tables."}
          - {name: reason, data_type: varchar, description: Why it was skipped or is outdated.}
          - {name: findings, data_type: "varchar[]", description: "The area's lines of the summary: its results, and any analyses that it skipped."}
          - {name: position, data_type: integer, description: The order of the areas.}

      - name: build_info
        description: One row about the last build.
        columns:
          - {name: geolect_version, data_type: varchar, description: The version of geolect.}
          - {name: versions, data_type: "map(varchar, varchar)", description: The versions of the libraries that affect results.}
          - {name: format_version, data_type: integer, description: The version of the study's file format.}
          - {name: settings, data_type: varchar, description: "Every setting, as JSON."}
          - {name: input_hashes, data_type: "map(varchar, varchar)", description: The SHA-256 of each input file.}
          - {name: built_at, data_type: timestamp, description: "When the build ran, in UTC."}
          - {name: is_demo, data_type: boolean, description: Whether the data is the synthetic demo's.}
          - {name: is_finished, data_type: boolean, description: False if the build failed or was stopped.}
