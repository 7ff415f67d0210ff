-- A row per word type and unit that it belongs to: at most one unit in each view.
with types as (
    select
        language,
        type_id,
        word,
        frequency,
        unnest(unit_ids) as unit_id
    from {{ unpack_table(ref('int_grammar_views'), 'types') }}
)

select * from types
where unit_id >= 0
