-- The constructions that can be features of a border. A construction whose lexical slot or semantic
-- domain label contains a variable's form is excluded, because it would duplicate that variable.
{{ config(materialized='view') }}

with slots as (
    select
        construction_id,
        unnest(slots) as slot
    from {{ ref('int_mapped_constructions') }}
),

slot_words as (
    select
        construction_id,
        unnest(string_split(regexp_extract(slot, '^(?:"|<\d+:)(.*)[">]$', 1), '/')) as word
    from slots
)

select construction_id from slots
except
select construction_id from slot_words
where word in (select forms.form from {{ ref('int_variable_forms') }} as forms)
