with confusion as (
    select * from {{ ref('variety_confusion') }}
),

actual as (
    select
        language,
        features,
        train_register,
        test_register,
        variety,
        sum(sample_count)::bigint as sample_count,
        sum(if(variety = predicted_variety, sample_count, 0)) as true_positives,
        sum(if(variety = predicted_variety, sample_count_without_names, 0))
            as true_positives_without_names
    from confusion
    group by all
),

predicted as (
    select
        language,
        features,
        train_register,
        test_register,
        predicted_variety as variety,
        sum(sample_count) as predicted_count,
        sum(sample_count_without_names) as predicted_count_without_names
    from confusion
    group by all
)

select
    actual.language,
    actual.features,
    actual.train_register,
    actual.test_register,
    actual.variety,
    actual.true_positives / nullif(predicted.predicted_count, 0) as precision,
    actual.true_positives / actual.sample_count as recall,
    2 * actual.true_positives / (actual.sample_count + coalesce(predicted.predicted_count, 0))
        as f1,
    actual.sample_count,
    2 * actual.true_positives_without_names
    / (actual.sample_count + coalesce(predicted.predicted_count_without_names, 0))
        as f1_without_names
from actual
left join predicted using (language, features, train_register, test_register, variety) -- noqa: ST07
order by all
