-- A sample of about one million words from the rows whose language was identified automatically.
{{ config(materialized='view') }}

with identified_rows as not materialized (
    select * from {{ ref('stg_rows') }}
    where
        not is_language_given and problem is null and token_count > 0
        and coalesce(kind, '') not in ('answer', 'distance')
)

select left(words, 1000) as words
from identified_rows
where
    text_key % 65536 <= (
        select 65536 * 1e6 / sum(least(all_rows.token_count, 150)) from identified_rows as all_rows
    )
