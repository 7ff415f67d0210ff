-- The embeddings of the area `variables` that the setting `embedding_methods` lists.
{{ config(materialized='view', meta={'settings': ['embedding_methods']}) }}

with embeddings as (
    select * from {{ ref('int_variables_embeddings') }}
    union all
    select * from {{ ref('int_constructions_embeddings') }}
)

select embeddings.*
from embeddings
cross join {{ source('run', 'settings') }} as settings
where
    list_contains(settings.embedding_methods, embeddings.method)
    and {{ is_ready(ref('int_dialects_readiness')) }}
