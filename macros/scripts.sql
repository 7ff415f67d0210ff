{# The script of the first letter of `word`. Han and kana are one script, since Japanese mixes them. #}
{% macro get_script(word) -%}
    case
        {%- for script in [
            'Latin', 'Cyrillic', 'Arabic', 'Greek', 'Hebrew', 'Armenian', 'Georgian', 'Devanagari',
            'Bengali', 'Gurmukhi', 'Gujarati', 'Oriya', 'Tamil', 'Telugu', 'Kannada', 'Malayalam',
            'Sinhala', 'Thai', 'Lao', 'Khmer', 'Myanmar', 'Tibetan', 'Mongolian', 'Hangul',
            'Ethiopic', 'Tifinagh', 'Syriac', 'Thaana', 'Canadian_Aboriginal'
        ] %}
        when regexp_matches({{ word }}, '^\p{Common}*\p{{ "{" ~ script ~ "}" }}')
            then '{{ script | replace("_", " ") }}'
        {%- endfor %}
        when regexp_matches({{ word }}, '^\p{Common}*[\p{Han}\p{Hiragana}\p{Katakana}]')
            then 'Han or kana'
        else 'another script'
    end
{%- endmacro %}
