{{ config(materialized='view') }}

with variable_use as not materialized (
    select * from {{ ref('int_variable_use') }}
),

unit_use as (
    select
        variable_id,
        form,
        place_id,
        null::integer as k,
        null::integer as cluster,
        use_count,
        squared_count
    from variable_use
    union all
    select
        variable_use.variable_id,
        variable_use.form,
        null as place_id,
        regions.k,
        regions.cluster,
        sum(variable_use.use_count) as use_count,
        sum(variable_use.squared_count) as squared_count
    from variable_use
    inner join
        {{ ref('int_recommended_clusters') }} as regions
        on variable_use.place_id = regions.place_id
    group by all
),

-- In a place or region where a variable occurs, each of its forms gets a row, even with count 0.
form_counts as (
    select
        unit_use.variable_id,
        forms.form,
        if(unit_use.k is null, 'place', 'cluster') as level,
        unit_use.place_id,
        unit_use.k,
        unit_use.cluster,
        sum(if(unit_use.form = forms.form, unit_use.use_count, 0))::bigint as use_count,
        sum(if(unit_use.form = forms.form, unit_use.squared_count, 0))::double as squared_count
    from unit_use
    inner join {{ ref('int_variable_forms') }} as forms on unit_use.variable_id = forms.variable_id
    group by all
)

select * from {{ compute_shares('form_counts', 'variable_id, place_id, k, cluster') }}
