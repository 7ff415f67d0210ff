-- Each place's word count in the mapped language, which is the language with the most text.
-- `squared_size` and `fold_user_size` measure the inequality of user sizes; see ConstructionUse.
with language_sizes as (
    select * from {{ unpack_table(ref('int_construction_counts'), 'sizes') }}
    where place_id in (select places.place_id from {{ ref('int_variable_places') }} as places)
),

mapped_sizes as (
    select * from language_sizes
    where
        language = (
            select totals.language from language_sizes as totals
            group by totals.language
            order by sum(totals.token_count) desc, totals.language asc
            limit 1
        )
),

users as (
    select
        documents.place_id,
        documents.fold,
        sum(facts.token_count) as user_size
    from {{ ref('int_parsed_documents') }} as documents
    inner join {{ ref('int_document_facts') }} as facts
        on documents.file_key = facts.file_key and documents.row_number = facts.row_number
    where
        documents.is_evidence
        and documents.language in (select mapped_sizes.language from mapped_sizes)
    group by
        documents.place_id,
        documents.fold,
        facts.author,
        if(facts.author is null, facts.document_key, null)
),

folds as (
    select
        place_id,
        sum(user_size) as fold_size,
        sum(user_size * user_size) as squared_size
    from users
    group by place_id, fold
    having fold_size > 0
),

places as (
    select
        place_id,
        sum(squared_size) / sum(fold_size) as place_user_size,
        sum((squared_size / fold_size)::decimal(24, 6))::double as fold_user_size
    from folds
    group by place_id
)

select
    mapped_sizes.*,
    coalesce(places.place_user_size * mapped_sizes.token_count, 0) as squared_size,
    coalesce(places.fold_user_size, 0) as fold_user_size
from mapped_sizes
left join places on mapped_sizes.place_id = places.place_id
