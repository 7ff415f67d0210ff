-- The recommended model, fitted to all texts, as `geolect locate` loads it.
{{ config(materialized='view', schema='fitted') }}

select * from {{ unpack_table(ref('int_geolocator'), 'stored') }}
