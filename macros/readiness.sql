{# True if the data supports an area. `readiness` is the area's model int_<area>_readiness. #}
{% macro is_ready(readiness) -%}
    exists (select 1 from {{ readiness }} as area_readiness where area_readiness.reason is null)
{%- endmacro %}

{# True if the input is a survey, false if it is running text. #}
{% macro is_survey() -%}
    (select input.is_survey from {{ ref('int_input_kind') }} as input)
{%- endmacro %}

{# The reason for skipping an area that needs running text. #}
{% macro get_survey_skip_reason() -%}
    'it needs running text, and this is a survey'
{%- endmacro %}

{# The reason for skipping an area that compares places, or null. `place_totals` is int_place_totals. #}
{% macro check_place_totals(place_totals, min_place_count, min_document_count) -%}
    select
        case
            when {{ is_survey() }} then {{ get_survey_skip_reason() }}
            when place_count < {{ min_place_count }}
                then format(
                    'it needs {{ min_place_count }} located places with {:,} words or more, and there are {}',
                    min_place_words,
                    place_count
                )
            when document_count < {{ min_document_count }}
                then format('it needs {{ min_document_count }} documents, and there are {}', document_count)
            when place_count > 50000
                then format(
                    '{:,} places is over the limit of 50,000; set place_unit or min_place_words',
                    place_count
                )
            when has_one_author then 'it needs several authors, and all text is by one'
        end as reason
    from {{ place_totals }}
{%- endmacro %}
