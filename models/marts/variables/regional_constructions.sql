{{ config(materialized='view') }}

select
    results.*,
    constructions.language,
    constructions.pattern
from {{ ref('int_regional_constructions') }} as results
inner join
    {{ ref('int_mapped_constructions') }} as constructions
    on results.construction_id = constructions.construction_id
order by results.k, results.cluster, results.place_id, results.rank
