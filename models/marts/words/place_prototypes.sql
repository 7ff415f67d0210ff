{{ config(materialized='view') }}

select
    * replace (
        round(similarity::double, 6) as similarity,
        round(x::double, 6) as x,
        round(y::double, 6) as y
    )
from {{ unpack_table(ref('int_prototypes'), 'place_words') }}
order by method, place_id, rank
