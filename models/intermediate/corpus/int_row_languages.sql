-- The rows whose identified language is corrected from context: the corpus, the author and the
-- place. A language in the setting `languages` is never merged with another.
{{ config(meta={'settings': ['languages']}) }}

with labels as (
    select * from {{ ref('int_language_labels') }}
),

locations as (
    select * from {{ unpack_table(ref('int_resolved_places'), 'locations') }}
),

settings as (
    select * from {{ source('run', 'settings') }}
),

labelled_rows as (
    select
        source_rows.file_key,
        source_rows.row_number,
        source_rows.token_count,
        source_rows.language as label,
        if(
            list_contains(settings.languages, source_rows.language),
            source_rows.language,
            coalesce(labels.language, source_rows.language)
        ) as language,
        -- The context is the author or, for an author with under 50 words, the place and variety.
        if(
            source_rows.author is not null
            and sum(source_rows.token_count) over (partition by source_rows.author) >= 50,
            hash(source_rows.author),
            hash(locations.place_id, source_rows.variety)
        ) as context_key
    from {{ ref('stg_rows') }} as source_rows
    cross join settings
    left join labels on coalesce(source_rows.language, 'und') = labels.label
    left join locations on source_rows.location_key = locations.location_key
    where
        not source_rows.is_language_given and source_rows.problem is null
        and not {{ is_survey() }}
),

language_shares as (
    select
        context_key,
        language,
        sum(token_count) / sum(sum(token_count)) over (partition by context_key) as share
    from labelled_rows
    where language is not null and token_count > 0
    group by context_key, language
),

dominant_languages as (
    select
        context_key,
        first(language order by share desc, language asc) as language
    from language_shares
    group by context_key
    having max(share) >= 0.8
),

-- A text takes its context's dominant language if it has no label, or if it has under 10 words and
-- its language has under 10% of the context's words.
corrected_rows as (
    select
        labelled_rows.file_key,
        labelled_rows.row_number,
        labelled_rows.label,
        nullif(
            if(
                labelled_rows.language is not null
                and (labelled_rows.token_count >= 10 or language_shares.share >= 0.1),
                labelled_rows.language,
                dominant_languages.language
            ),
            'und'
        ) as language
    from labelled_rows
    left join language_shares
        on
            labelled_rows.context_key = language_shares.context_key
            and labelled_rows.language = language_shares.language
    left join dominant_languages on labelled_rows.context_key = dominant_languages.context_key
    where labelled_rows.token_count > 0
)

select
    file_key,
    row_number,
    language
from corrected_rows
where language is distinct from label
