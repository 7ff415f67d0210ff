{# Calls the hook `name`, which geolect/build/dbt_plugin.py implements, and logs its output. #}
{% macro call_hook(name) %}
    {% set query = 'select geolect_hook(' ~ quote_string(name) ~ ', ' ~ quote_string(tojson(kwargs)) ~ ')' %}
    {% set response = fromjson(run_query(query)[0][0]) %}
    {% if response.error %}
        {% do exceptions.raise_compiler_error('Error in the input: ' ~ response.error) %}
    {% endif %}
    {% for line in response.lines %}{% do log(line, info=true) %}{% endfor %}
{% endmacro %}

{% macro is_building() %}{{ return(execute and flags.WHICH in ('build', 'run', 'seed', 'retry')) }}{% endmacro %}

{% macro start_run() %}
    {% if is_building() %}
        {% set nodes = graph.nodes.values() | selectattr('resource_type', 'in', ['model', 'seed']) | list %}
        {% set selected = nodes | selectattr('unique_id', 'in', selected_resources) | map(attribute='name') %}
        {% set vars_yaml = toyaml(invocation_args_dict.vars) %}
        {% do call_hook('start', nodes=nodes, selected_names=selected | list, vars_yaml=vars_yaml, is_full_refresh=flags.FULL_REFRESH) %}
    {% endif %}
{% endmacro %}

{# Tables built with --empty or --sample are not recorded as current. #}
{% macro end_run(results) %}
    {% if is_building() %}
        {% set recorded_results = [] if invocation_args_dict.empty or invocation_args_dict.sample else results %}
        {% do call_hook('end', outcomes=zip(recorded_results | map(attribute='node.name'), recorded_results | map(attribute='status')) | list) %}
    {% endif %}
{% endmacro %}

{# The value of the setting `name` in this run. Unlike var(), it includes the study's stored settings. #}
{% macro get_setting(name) %}
    {{ return(run_query('select ' ~ name ~ ' from staging.settings')[0][0] if is_building() else var(name)) }}
{% endmacro %}
