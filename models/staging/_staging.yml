models:
  - name: stg_stored_rows
    description: >
      A row per input row, parsed and tokenised. With `text_in_parquet`, the rows are in Parquet files,
      and this table has only a `file_key` and `part` for each input file in each Parquet file. Only new
      or changed input files are read. The rows and Parquet files of removed input files are deleted.
    config:
      materialized: incremental
      incremental_strategy: append
      on_schema_change: sync_all_columns
      post_hook: >
        with removed_files as (
          select distinct file_key, part from {{ this }}
          where file_key not in (
            select file_key from (select unnest(files, recursive := true) from {{ source('run', 'settings') }})
            where setting = 'corpus'
          )
        )
        delete from {{ this }}
        where file_key in (select file_key from removed_files) or part in (select part from removed_files)
