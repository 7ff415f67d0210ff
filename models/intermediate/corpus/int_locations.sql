-- A row per distinct combination of location fields in the input.
with source_rows as (
    select * from {{ ref('stg_rows') }}
)

select
    location_key,
    any_value(place) as name,
    any_value(state) as state,
    any_value(latitude) as latitude,
    any_value(longitude) as longitude,
    any_value(country_code) as country_code,
    count(*) as row_count
from source_rows
where problem is null and coalesce(place, country_code, latitude::varchar) is not null
group by location_key
