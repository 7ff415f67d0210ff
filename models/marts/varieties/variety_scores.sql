with class_scores as (
    select * from {{ ref('variety_class_scores') }}
),

best_models as (
    select * from {{ unpack_table(ref('int_varieties'), 'best') }}
),

authorship as (
    select
        language,
        bool_and(are_authors_known) as are_authors_kept_apart
    from {{ ref('int_variety_choice') }}
    where reason is null
    group by language
)

select
    scores.language,
    scores.features,
    round(avg(scores.f1), 10) as macro_f1,
    scores.train_register,
    scores.test_register,
    count(*) as variety_count,
    sum(scores.sample_count)::bigint as sample_count,
    scores.features = best_models.features as is_stored,
    authorship.are_authors_kept_apart,
    if(
        authorship.are_authors_kept_apart,
        null,
        'Authors are unknown, so folds may share them and the scores may be too high'
    ) as caveat,
    round(avg(scores.f1_without_names), 10) as macro_f1_without_names
from class_scores as scores
inner join best_models on scores.language = best_models.language
inner join authorship on scores.language = authorship.language
group by all
order by scores.language, scores.train_register, scores.test_register, scores.features
