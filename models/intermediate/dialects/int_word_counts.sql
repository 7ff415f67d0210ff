-- A row per word and corpus partition, with its count in each place, whether it is stored in the
-- study or in Parquet.
{{ config(materialized='view') }}

{{ select_stored_rows(ref('int_stored_word_counts')) }}
