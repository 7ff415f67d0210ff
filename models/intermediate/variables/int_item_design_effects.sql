-- A row per item and place. `design_effect` is the number of answers per effective respondent:
-- sum(n^2) / sum(n), where a respondent gave n answers to the item.
--
-- Answers without an author cannot be assigned to respondents. Their place is assumed to have the
-- minimum possible number of respondents: the highest count of one form for one item.
{{ config(materialized='view') }}

with totals as (
    select
        item,
        place_id,
        sum(answer_count) as total_count,
        max(max(answer_count)) over (partition by place_id) as min_respondent_count
    from {{ ref('int_compared_answers') }}
    group by item, place_id
),

respondents as (
    select
        item,
        place_id,
        author,
        count(*) as answer_count
    from {{ ref('int_documents') }}
    where item is not null
    group by item, place_id, author
),

-- Counted as ordered pairs, so that a respondent's single missing-value code adds nothing.
answer_pairs as (
    select
        item,
        place_id,
        sum(if(author is null, 0, answer_count * (answer_count - 1))) as pair_count,
        bool_or(author is null) as has_unknown_authors
    from respondents
    group by item, place_id
)

select
    totals.item,
    totals.place_id,
    greatest(
        least(1 + answer_pairs.pair_count / totals.total_count, totals.total_count),
        if(answer_pairs.has_unknown_authors, totals.total_count / totals.min_respondent_count, 1)
    ) as design_effect
from totals
inner join answer_pairs
    on totals.item = answer_pairs.item and totals.place_id = answer_pairs.place_id
