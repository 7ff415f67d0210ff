-- The documents that add no independent evidence about their place: copies of another text from the
-- same place, and a random subset of each prolific author's documents, beyond `allowed_words`.
{{ config(meta={'settings': ['seed']}) }}

select documents.document_id
from {{ ref('int_row_outcomes') }} as documents
inner join {{ ref('int_copies') }} as copies
    on documents.content_position = copies.content_position
where copies.is_in_same_place
union
select documents.document_id
from {{ ref('int_row_outcomes') }} as documents
inner join {{ ref('int_prolific_authors') }} as authors on documents.author = authors.author
cross join {{ source('run', 'settings') }} as settings
where documents.document_id is not null
qualify
    sum(documents.token_count) over (
        partition by documents.author
        order by {{ hash_with_seed('documents.document_key', 'settings.seed') }}
        rows unbounded preceding
    ) - documents.token_count >= authors.allowed_words
