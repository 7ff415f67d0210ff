{#
    Fails for each combination of `columns` that has more than one row or contains a null.
    Those of `columns` that are listed in `nullable` may be null, and null then counts as one value.
    `not_null` lists further columns that must not be null. The test scans the table once.
#}
{% test unique_grain(model, columns, nullable=[], not_null=[]) %}

select
    {{ columns | join(', ') }},
    count(*) as row_count
from {{ model }}
group by all
having
    count(*) > 1
    {% for column in columns + not_null if column not in nullable %}
    or count({{ column }}) = 0
    {% endfor %}

{% endtest %}
