{# The table `name` among those that a Python model returned with `pack_tables`. An unknown name is an error. #}
{% macro unpack_table(relation, name) -%}
    (select unnest(packed.{{ name }}) from {{ relation }} as packed where packed.{{ name }} is not null) -- noqa: AL03
{% endmacro %}

{#
    Appends the table `name` of int_variable_maps (the embeddings `variables` and `constructions`) to
    a view of the area `dialects`, if the area `variables` has the status `built`. A study may lack
    that area, so the view must list int_variable_maps under `meta.optional_parents`.
#}
{% macro union_variable_maps(name) -%}
    {%- set maps, status = ref('int_variable_maps'), source('study', 'analysis_status') -%}
    {%- if execute and load_relation(maps) -%}
        union all by name
        select * from {{ unpack_table(maps, name) }}
        where exists (select 1 from {{ status }} where area = 'variables' and status = 'built')
    {%- endif -%}
{%- endmacro %}
