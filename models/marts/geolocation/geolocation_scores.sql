with predictions as (
    select * from {{ ref('geolocation_predictions') }}
),

split as (
    select * from {{ ref('int_geolocation_split') }}
),

control as (
    select
        *,
        'recommended' as model
    from {{ unpack_table(ref('int_geolocator'), 'control') }}
),

scores as (
    select
        model,
        avg((predicted_place_id = place_id)::integer) as accuracy,
        avg((error_km <= 161)::integer) as accuracy_161km,
        median(error_km) as median_km,
        avg(error_km::decimal(12, 3)) as mean_km,
        avg((error_km <= radius_km)::integer) as radius_coverage,
        (select any_value(split.held_out_by) from split) as held_out_by,
        max(training_document_count) as training_document_count,
        count(*) as test_document_count,
        (select count(*) filter (where split.has_training_author) from split)
            as shared_author_document_count
    from predictions
    group by model
)

select
    scores.*,
    control.guess_accuracy,
    control.guess_median_km,
    control.p_value,
    control.p_value <= 0.01
    and (scores.median_km < control.guess_median_km or scores.accuracy > control.guess_accuracy)
        as is_better_than_guessing
from scores
left join control on scores.model = control.model
order by scores.median_km, scores.model
