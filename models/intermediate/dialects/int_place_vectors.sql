-- The place vectors of each embedding, before and after retrofitting.
{{ config(materialized='view') }}

select * from {{ ref('int_embedded_places') }}
union all by name
select * from {{ ref('int_retrofitted_places') }}
