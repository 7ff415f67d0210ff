-- The lexicons, taggers and grammars, as `geolect parse` loads them.
{{ config(materialized='view', schema='fitted') }}

select * from {{ ref('int_lexicons') }}
union all
select * from {{ unpack_table(ref('int_grammars'), 'stored') }}
