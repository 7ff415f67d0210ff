with counts as (
    select * from {{ ref('int_country_counts') }}
),

countries as (
    select * from {{ ref('int_country_figures') }}
),

level_volumes as (
    select
        counts.volume,
        unnest(['country', 'region', 'language']) as level,
        unnest([counts.country_code, countries.world_region, counts.language]) as name
    from counts
    left join countries on counts.country_code = countries.country_code
)

select
    level,
    name,
    sum(level_volumes.volume)::bigint as volume,
    sum(level_volumes.volume) / nullif(sum(sum(level_volumes.volume)) over (partition by level), 0)
        as share
from level_volumes
group by level, name
order by level asc, share desc, name asc
