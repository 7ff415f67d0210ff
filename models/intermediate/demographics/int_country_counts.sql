-- The amount of text per country, month and language, from `language_counts` if it has rows, and
-- otherwise from the corpus. Diversity is computed from `count`, and bias from `volume`. As in
-- Dunn's chapter, an identified language is counted only for texts of at least 50 characters.
with user_counts as (
    select * from {{ ref('int_given_counts') }}
),

documents as (
    select
        texts.posted_at,
        texts.language,
        texts.is_language_given,
        texts.words,
        texts.token_count,
        places.country_code
    from {{ ref('int_documents') }} as texts
    inner join {{ ref('int_located_places') }} as places on texts.place_id = places.place_id
    where places.country_code is not null and not {{ is_survey() }}
)

select
    country_code,
    date_trunc('month', month)::date as month,
    language,
    round(sum(count))::bigint as count,
    round(sum(count))::bigint as volume,
    true as is_given
from user_counts
where reason is null
group by all
union all
select
    country_code,
    date_trunc('month', posted_at)::date as month,
    language,
    count(*) filter (where is_language_given or length(words) >= 50) as count,
    sum(token_count)::bigint as volume,
    false as is_given
from documents
where not exists (select 1 from user_counts)
group by all
