-- A row per corpus file. `file_key` hashes its content and its reader options. The file name is
-- omitted, so that moving a file invalidates no analysis.
{{ config(meta={'settings': ['corpus']}) }}
-- depends_on: {{ ref('stg_rows') }}, so that this table is unchanged if a file fails to load

with input_files as (
    select
        unnest(settings.files) as input,
        generate_subscripts(settings.files, 1) as file_position
    from {{ source('run', 'settings') }} as settings
)

select
    input.file_key,
    input.sha256,
    input.label,
    file_position,
    file_position > min(file_position) over (partition by input.sha256, input.label) as is_copy
from input_files
where input.setting = 'corpus'
