{{ config(materialized='view') }}

with type_units as (
    select * from {{ ref('int_type_units') }}
),

units as (
    select * from {{ ref('int_units') }}
    where view != 'LEX'
)

select
    units.language,
    units.view,
    units.unit,
    type_units.word,
    type_units.frequency
from units
inner join type_units on units.language = type_units.language and units.unit_id = type_units.unit_id
order by units.language asc, units.unit_id asc, type_units.frequency desc, type_units.word asc
