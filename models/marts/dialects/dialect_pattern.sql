with stability as (
    select * from {{ ref('cluster_stability') }}
),

gradient as (
    select * from {{ unpack_table(ref('int_stability'), 'gradient') }}
),

regions as (
    select * from {{ ref('int_recommended_clusters') }}
),

documents as (
    select * from {{ ref('int_document_facts') }}
    where language is not null
),

place_languages as (
    select
        place_id,
        language,
        sum(token_count) as token_count
    from documents
    group by place_id, language
),

region_languages as (
    select
        regions.k,
        place_languages.language,
        sum(place_languages.token_count) / sum(sum(place_languages.token_count))
            over (partition by regions.k, regions.cluster) as share
    from regions
    inner join place_languages on regions.place_id = place_languages.place_id
    group by regions.k, regions.cluster, place_languages.language
),

-- The largest k at which each region has a different majority language.
language_partition as (
    select list_sort(list(language)) as languages
    from region_languages
    where share > 0.5
    group by k
    having count(distinct language) = k
    order by k desc
    limit 1
),

stability_summary as (
    select
        count(*) as tested_count,
        max(k) filter (where is_best) as best_k
    from stability
)

select
    (select any_value(regions.method) from regions) as method,
    case
        when stability_summary.best_k <= len(language_partition.languages) then 'languages'
        when stability_summary.best_k is not null then 'regions'
        when stability_summary.tested_count = 0 then 'untested'
        when gradient.z_score >= 4 then 'continuum'
        else 'none'
    end as pattern,
    stability_summary.best_k,
    language_partition.languages as parted_languages,
    gradient.morans_i,
    gradient.z_score
from gradient
cross join stability_summary
left join language_partition on true
