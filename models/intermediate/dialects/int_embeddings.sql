-- The embeddings, in order of preference: the first that has rows is the recommended one. Each has
-- a Python model int_<method>_embeddings that returns the tables `places`, `words` and, if its map
-- supports the stability test, `halves`.
{{ config(materialized='view') }}

{% for method in ['counts', 'items', 'doc2vec'] %}
    select
        *,
        {{ loop.index }} as preference
    from {{ ref('int_' ~ method ~ '_embeddings') }}
    {{ 'union all by name' if not loop.last }}
{% endfor %}
