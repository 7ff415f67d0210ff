{{ config(schema='summary', contract={'enforced': false}) }}

with scores as (
    select
        recommended.*,
        baseline.median_km as baseline_median_km,
        baseline.accuracy as baseline_accuracy
    from {{ ref('geolocation_scores') }} as recommended
    cross join {{ ref('geolocation_scores') }} as baseline
    where recommended.model = 'recommended' and baseline.model = 'bag_of_words'
),

shared_authors as (
    select shared_author_document_count as document_count from scores
    where shared_author_document_count > 0
)

{{ union_findings(['scores', 'shared_authors']) }}
