unit_tests:
  - name: a_stable_map_meets_every_threshold
    description: k = 2 is exactly at the thresholds. Each other k misses one of them.
    model: int_judged_maps
    given:
      - input: ref('int_mapped_places')
        format: sql
        rows: select * from range(20)
      - input: ref('int_stability')
        format: sql
        rows: |
          select measurements as stability, null::struct(z_score double) as gradient
          from (values
            (2, 0.5, 0.3, 0.75, 0.6),
            (3, 0.49, 0, 1, 1),
            (4, 0.9, 0.71, 1, 1),
            (5, 1, 0, 0.74, 1),
            (6, 1, 0, 1, 0.59),
            (7, 1, 0, 1, 1)
          ) as measurements (k, agreement, chance_agreement, weakest_overlap, border_sharpness)
          union all select null, {z_score: 3}
    expect:
      rows:
        - {k: 2, holds_up: true}
        - {k: 3, holds_up: false} # agreement below 0.5
        - {k: 4, holds_up: false} # agreement less than 0.2 above chance
        - {k: 5, holds_up: false} # overlap below 0.75
        - {k: 6, holds_up: false} # sharpness below 0.6
        - {k: 7, holds_up: false} # fewer than 3 places per region

  - name: a_map_of_12_places_needs_spatial_autocorrelation
    model: int_judged_maps
    given:
      - input: ref('int_mapped_places')
        format: sql
        rows: select * from range(12)
      - input: ref('int_stability')
        format: sql
        rows: |
          select
            {k: 2, agreement: 1, chance_agreement: 0, weakest_overlap: 1, border_sharpness: 1} as stability,
            {z_score: 2.9} as gradient
    expect:
      rows:
        - {k: 2, holds_up: false}

  - name: the_best_k_is_the_largest_stable_k
    model: cluster_stability
    given:
      - input: ref('int_judged_maps')
        rows:
          - {k: 2, holds_up: true}
          - {k: 3, holds_up: false}
          - {k: 4, holds_up: true}
          - {k: 5, holds_up: false}
    expect:
      rows:
        - {k: 2, is_best: false}
        - {k: 3, is_best: false}
        - {k: 4, is_best: true}
        - {k: 5, is_best: false}

  - name: stable_regions_of_one_language_are_dialect_regions
    description: Place 2 has some French, but German is the majority language of both regions.
    model: dialect_pattern
    given:
      - &stable_map
        input: ref('cluster_stability')
        rows: [{k: 2, is_best: true}]
      - &similar_neighbours
        input: ref('int_stability')
        format: sql
        rows: "select {morans_i: 0.5, z_score: 4} as gradient"
      - &two_regions
        input: ref('int_recommended_clusters')
        rows:
          - {k: 2, place_id: 1, cluster: 1}
          - {k: 2, place_id: 2, cluster: 2}
      - input: ref('int_document_facts')
        rows:
          - {place_id: 1, language: de, token_count: 100}
          - {place_id: 2, language: de, token_count: 51}
          - {place_id: 2, language: fr, token_count: 49}
    expect:
      rows:
        - {pattern: regions, best_k: 2}

  - name: regions_with_different_majority_languages_are_not_dialects
    model: dialect_pattern
    given:
      - *stable_map
      - *similar_neighbours
      - *two_regions
      - input: ref('int_document_facts')
        rows:
          - {place_id: 1, language: de, token_count: 100}
          - {place_id: 2, language: de, token_count: 49}
          - {place_id: 2, language: fr, token_count: 51}
    expect:
      rows:
        - {pattern: languages, best_k: 2}

  - name: autocorrelation_without_a_stable_map_is_a_continuum
    model: dialect_pattern
    given:
      - &unstable_map
        input: ref('cluster_stability')
        rows: [{k: 2, is_best: false}]
      - *similar_neighbours
      - *two_regions
      - &no_documents {input: ref('int_document_facts'), rows: []}
    expect:
      rows:
        - {pattern: continuum, best_k: null}

  - name: weak_autocorrelation_without_a_stable_map_is_no_pattern
    model: dialect_pattern
    given:
      - *unstable_map
      - input: ref('int_stability')
        format: sql
        rows: "select {morans_i: 0.5, z_score: 3.9} as gradient"
      - *two_regions
      - *no_documents
    expect:
      rows:
        - {pattern: none, best_k: null}

  - name: map_agreement_is_the_adjusted_rand_index
    description: >
      Each map joins 3 of the 6 pairs, and 1 pair is joined by both, against 1.5 expected.
      The index is (1 - 1.5) / (3 - 1.5).
    model: map_agreement
    given:
      - input: ref('place_clusters')
        format: sql
        rows: |
          select
            'counts' as method, 'ward_refined' as algorithm, false as is_retrofitted, 2 as k,
            unnest([1, 2, 3, 4]) as place_id, unnest([1, 1, 1, 2]) as cluster
      - input: ref('int_geography_clusters')
        format: sql
        rows: |
          select
            'geography' as method, 2 as k,
            unnest([1, 2, 3, 4]) as place_id, unnest([2, 2, 1, 2]) as cluster
    expect:
      rows:
        - {method: counts, other_method: geography, adjusted_rand: -0.3333333333333333}
        - {method: geography, other_method: counts, adjusted_rand: -0.3333333333333333}
