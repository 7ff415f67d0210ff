select
    document_id,
    country_code
from {{ ref('int_balanced_documents') }}
order by document_id
