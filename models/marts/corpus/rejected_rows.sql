{{ config(materialized='view') }}

with source_rows as (
    select * from {{ ref('stg_rows') }}
),

rejections as (
    select * from {{ ref('int_rejections') }}
),

files as (
    select * from {{ ref('stg_file_names') }}
)

select
    files.file,
    rejections.row_number,
    rejections.reason,
    rejections.reason_code,
    source_rows.text
from rejections
inner join source_rows
    on rejections.file_key = source_rows.file_key and rejections.row_number = source_rows.row_number
inner join files on rejections.file_key = files.file_key
