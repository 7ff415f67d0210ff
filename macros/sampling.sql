{# A pseudo-random integer for `key` and `seed`. Unlike hash(), MD5 is stable across DuckDB versions. #}
{% macro hash_with_seed(key, seed) -%}
    md5_number_lower(concat({{ key }}, '/', {{ seed }}))
{%- endmacro %}

{# The size, in words, of the sample on which the dialect map is resampled and split in halves. #}
{% macro get_resampling_budget() -%}
    5000000
{%- endmacro %}

{#
    The maximum number of words that one row of `groups` contributes to an even sample of
    `word_budget` words. A group with a smaller token_count contributes all its words, and the
    remainder is divided among the larger groups.
#}
{% macro compute_group_quota(groups, word_budget) -%}
    (
        select greatest(1, max(quota))::bigint
        from (
            select
                floor(
                    ({{ word_budget }} - sum(token_count) over ascending_size + token_count)
                    / (count(*) over () - count(*) over ascending_size + 1)
                ) as quota
            from {{ groups }}
            window ascending_size as (order by token_count rows unbounded preceding)
        )
    )
{%- endmacro %}

{# The ids of a random sample of `documents`: about `word_budget` words, divided evenly among places. #}
{% macro sample_documents(documents, word_budget, seed) -%}
    with place_sizes as (
        select place_id, sum(token_count) as token_count from {{ documents }} group by place_id
    )

    select candidates.document_id
    from {{ documents }} as candidates
    inner join place_sizes on candidates.place_id is not distinct from place_sizes.place_id
    where
        candidates.token_count > 0
        and {{ hash_with_seed('candidates.document_key', seed) }} % 1000000
        < 1e6 * {{ compute_group_quota('place_sizes', word_budget) }} / place_sizes.token_count
{%- endmacro %}
