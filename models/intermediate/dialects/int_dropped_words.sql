-- The words that the embeddings exclude: names, and the setting `ignored_words`.
{{ config(meta={'settings': ['ignored_words']}) }}

select word from {{ ref('int_word_kinds') }}
where kind = 'name'
union
select unnest(settings.ignored_words) as word
from {{ source('run', 'settings') }} as settings
