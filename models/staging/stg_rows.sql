-- A row per input row, parsed and tokenised, whether it is stored in the study or in Parquet.
{{ config(materialized='view') }}

{{ select_stored_rows(ref('stg_stored_rows')) }}
