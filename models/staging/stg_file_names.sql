{{ config(meta={'settings': ['corpus', 'file_names']}) }}

with input_files as (
    select unnest(settings.files) as input from {{ source('run', 'settings') }} as settings
)

select
    input.file_key,
    input.file
from input_files
where input.file_key in (select files.file_key from {{ ref('stg_corpus_files') }} as files)
