with predictions as (
    select * from {{ ref('int_baseline_predictions') }}
    union all
    select * from {{ unpack_table(ref('int_geolocator'), 'predictions') }}
),

documents as (
    select * from {{ ref('int_document_facts') }}
)

select
    predictions.model,
    predictions.document_id,
    documents.place_id,
    predictions.predicted_place_id,
    predictions.error_km,
    predictions.radius_km,
    predictions.training_document_count
from predictions
inner join documents on predictions.document_id = documents.document_id
order by predictions.model, predictions.document_id
