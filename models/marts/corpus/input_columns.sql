{{ config(meta={'settings': ['author_table', 'corpus', 'file_names', 'place_table']}) }}

with run_settings as (
    select * from {{ source('run', 'settings') }}
),

input_files as (
    select unnest(settings.files, recursive := true) from run_settings as settings
),

-- Only the last row of each file holds its decisions.
file_decisions as (
    select
        file_key,
        from_json(decisions, '[["varchar"]]') as decisions
    from {{ ref('stg_rows') }}
    where decisions is not null
),

corpus_files as (
    select
        input_files.file,
        if(input_files.label_role = 'survey', 'survey', 'corpus') as input,
        coalesce(
            file_decisions.decisions, [['file', '', 'left out', 'it has no rows', null]]
        ) as decisions
    from input_files
    left join file_decisions on input_files.file_key = file_decisions.file_key
    where input_files.setting = 'corpus'
),

skipped_files as (
    select
        unnest(settings.passed_over) as file,
        'corpus' as input,
        [[
            'file', '', 'left out', 'it is a note, or its ending is not that of a corpus', 'corpus'
        ]] as decisions
    from run_settings as settings
),

all_files as (
    select * from corpus_files
    union all
    select * from skipped_files
),

entries as (
    select
        file,
        input,
        unnest(decisions) as entry,
        generate_subscripts(decisions, 1) as position
    from all_files
    union all
    select
        if(lookups.input = 'author_table', settings.author_table, settings.place_table) as file,
        lookups.input,
        [lookups.kind, lookups.name, lookups.role, lookups.reason, lookups.setting] as entry,
        lookups.position
    from {{ ref('stg_lookup_columns') }} as lookups
    cross join run_settings as settings
)

select
    file,
    nullif(entry[2], '') as column_name,
    entry[3] as role,
    entry[4] as reason,
    entry[1] as kind,
    entry[5] as setting,
    input,
    position::integer as position
from entries
order by input, file, position
