{# Public tables are in `main`. Other schemas have their configured name, without dbt's prefix. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or ('intermediate' if node.name.startswith('int_') else target.schema) }}
{%- endmacro %}

{# DuckDB names a database after its file. Views omit the database name, so that a study can be renamed. #}
{% macro ref() -%}
    {{ return(builtins.ref(*varargs, **kwargs).include(database=false)) }}
{%- endmacro %}

{% macro source(source_name, table_name) -%}
    {% set relation = builtins.source(source_name, table_name) %}
    {{ return(relation.include(database=relation.database != target.database)) }}
{%- endmacro %}

{# `value` as an SQL string literal. #}
{% macro quote_string(value) -%}
    '{{ value | string | replace("'", "''") }}'
{%- endmacro %}
