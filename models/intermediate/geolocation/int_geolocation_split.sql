-- A row per document that the geolocators use. `is_test` is true for testing, false for training,
-- and null if only the stored model trains on it. The test set is the first available of: the
-- corpus's `split` column, the new authors in the latest 20% of documents, 20% of the authors, and
-- 20% of the documents. A site in int_source_sites counts as an author.
{{ config(meta={'settings': ['geolocation_words', 'seed']}) }}

with documents as (
    select * from {{ ref('int_texts') }}
),

places as (
    select * from {{ ref('int_places') }}
),

settings as (
    select * from {{ source('run', 'settings') }}
),

-- A country among smaller places is excluded: the model would learn its centroid as a location.
located_documents as (
    select
        documents.document_id,
        documents.place_id,
        coalesce(documents.author, sites.site) as author,
        documents.posted_at,
        documents.split,
        documents.token_count,
        {{ hash_with_seed('documents.document_key', 'settings.seed') }} as draw,
        coalesce(
            md5_number_lower(coalesce(documents.author, sites.site)), documents.document_key
        ) as user_key,
        settings.seed,
        settings.geolocation_words
    from documents
    inner join places on documents.place_id = places.place_id
    left join {{ ref('int_source_sites') }} as sites on documents.site = sites.site
    cross join settings
    where
        documents.token_count > 0
        and not (documents.is_copy or documents.is_redundant)
        and places.latitude is not null
        and (places.kind != 'country' or places.exclusion_reason is null)
        and {{ is_ready(ref('int_geolocation_readiness')) }}
),

sampled_documents as (
    select * from located_documents
    qualify
        sum(token_count) over (order by draw rows unbounded preceding) - token_count
        < geolocation_words
        or row_number() over (order by draw) <= 50
),

candidates as (
    select
        *,
        coalesce(if(
            bool_or(split = 'test') over (),
            split = 'test',
            split in ('dev', 'val', 'valid', 'validation')
        ), false) as is_test_by_split,
        coalesce(posted_at > quantile_disc(posted_at, 0.8) over (), false) as is_test_by_time,
        dense_rank() over (order by {{ hash_with_seed('user_key', 'seed') }}) % 5 = 1
            as is_test_by_author,
        row_number() over (order by draw) % 5 = 0 as is_test_by_document
    from sampled_documents
),

flagged_documents as (
    select
        *,
        bool_and(is_test_by_time) over (partition by user_key) as is_new_author
    from candidates
),

-- If places were collected one after another, a split by time would test on unseen places.
place_periods as (
    select
        count(*) as document_count,
        bool_or(is_test_by_time) and not bool_and(is_test_by_time) as spans_both_periods
    from candidates
    group by place_id
),

split_strategy as (
    select
        case
            when bool_or(is_test_by_split) and count(*) filter (where not is_test_by_split) >= 20
                then 'split'
            when
                count(posted_at) >= 0.9 * count(*)
                and count_if(is_new_author) >= 0.5 * count_if(is_test_by_time)
                and (
                    select sum(periods.document_count * periods.spans_both_periods::integer)
                    from place_periods as periods
                ) >= 0.8 * count(*)
                then 'latest period'
            when count(distinct author) >= 3 then 'authors'
            else 'documents'
        end as held_out_by
    from flagged_documents
),

assigned_documents as (
    select
        documents.document_id,
        documents.draw,
        documents.user_key,
        split_strategy.held_out_by,
        if(count(distinct documents.user_key) over () >= 3, documents.user_key, documents.draw)
            as unit,
        case split_strategy.held_out_by
            when 'split' then documents.is_test_by_split
            when 'latest period'
                then if(documents.is_test_by_time, nullif(documents.is_new_author, false), false)
            when 'authors' then documents.is_test_by_author
            else documents.is_test_by_document
        end as is_held_out
    from flagged_documents as documents
    cross join split_strategy
)

select
    document_id,
    draw,
    held_out_by,
    unit,
    if(
        is_held_out and row_number() over (partition by is_held_out order by draw) > 20000,
        null,
        is_held_out
    ) as is_test,
    is_test and bool_or(not is_held_out) over (partition by user_key) as has_training_author
from assigned_documents
