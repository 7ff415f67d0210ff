-- A row per mapped place and script, with the number of users who write mostly in that script, in a
-- sample of about 500,000 words. A user is an author or, without one, a document.
with documents as not materialized (
    select * from {{ ref('int_document_facts') }}
    where
        not is_copy
        and place_id in (
            select places.place_id from {{ ref('int_places') }} as places
            where places.exclusion_reason is null
        )
),

sampled_documents as (
    {{ sample_documents('documents', 500000, 0) }}
),

tokens as (
    select
        place_id,
        if(author is null, hash(document_id), hash(author)) as user_key,
        unnest(string_split(left(words, 300), ' ')) as word
    from {{ ref('int_texts') }}
    where document_id in (select sampled_documents.document_id from sampled_documents)
),

distinct_words as (
    select distinct word from tokens
    where word != ''
),

word_scripts as (
    select
        words.word,
        {{ get_script('words.word') }} as script
    from distinct_words as words
),

user_scripts as (
    select
        tokens.place_id,
        word_scripts.script
    from tokens
    inner join word_scripts on tokens.word = word_scripts.word
    group by tokens.place_id, tokens.user_key, word_scripts.script
    qualify
        row_number() over (
            partition by tokens.place_id, tokens.user_key
            order by count(*) desc, word_scripts.script asc
        ) = 1
)

select
    place_id,
    script,
    count(*) as user_count
from user_scripts
group by place_id, script
