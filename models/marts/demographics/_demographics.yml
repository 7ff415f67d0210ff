models:
  - name: corpus_volumes
    description: A row per country, world region and language, as in Table 9.4 of Dunn.
    data_tests:
      - unique_grain:
          name: corpus_volumes_grain
          arguments: {columns: [level, name], nullable: [name]}
    columns:
      - {name: level, data_type: varchar, description: "country, region or language."}
      - {name: name, data_type: varchar, description: Its code or name; null where unknown.}
      - &volume {name: volume, data_type: bigint, description: "Words of the corpus, or the sum of `language_counts`."}
      - {name: share, data_type: double, description: Its share of the whole.}

  - name: rejected_counts
    description: A row per row of `language_counts` that was not used.
    data_tests:
      - unique_grain:
          name: rejected_counts_grain
          arguments: {columns: [file, row_number], not_null: [reason]}
    columns:
      - {name: file, data_type: varchar, description: The file that it came from.}
      - {name: row_number, data_type: bigint, description: "Its row there, from 1."}
      - {name: country, data_type: varchar, description: "Its country, as typed."}
      - {name: count, data_type: double, description: Its count.}
      - {name: reason, data_type: varchar, description: Why it was not used.}

  - name: production_bias
    description: A row per country with text. Shares of people, users and GDP are of the world, or of all countries in `demographics`.
    data_tests:
      - unique_grain:
          name: production_bias_grain
          arguments: {columns: [country_code]}
    columns:
      - {name: country_code, data_type: varchar, description: The ISO 3166-1 alpha-2 code.}
      - {name: name, data_type: varchar, description: The country's English name.}
      - {name: world_region, data_type: varchar, description: One of Dunn's sixteen regions.}
      - *volume
      - {name: corpus_share, data_type: double, description: "Its share of the text. For `language_counts`, that is of `adjusted_volume`."}
      - {name: population_share, data_type: double, description: Its share of the world's people.}
      - {name: internet_user_share, data_type: double, description: Its share of the world's internet users.}
      - {name: gdp_share, data_type: double, description: Its share of the world's GDP.}
      - {name: population_ratio, data_type: double, description: "`corpus_share` divided by `population_share`. Above 1, the country is over-represented."}
      - {name: volume_per_head, data_type: double, description: "`adjusted_volume` divided by `population`."}
      - {name: population, data_type: double, description: Its population.}
      - {name: internet_users, data_type: double, description: The number of its internet users.}
      - {name: gdp, data_type: double, description: Population times GDP per head.}
      - {name: gdp_per_head, data_type: double, description: "In current US dollars, in the built-in figures."}
      - {name: internet_share, data_type: double, description: "The share of its people who use the internet, from 0 to 1."}
      - {name: population_year, data_type: integer, description: The year of the population figure.}
      - {name: gdp_year, data_type: integer, description: The year of the GDP figure.}
      - {name: internet_year, data_type: integer, description: The year of the internet figure.}
      - {name: note, data_type: varchar, description: The indicators that are missing for it.}
      - {name: month_count, data_type: bigint, description: The number of months in which it has text; null without dates.}
      - {name: adjusted_volume, data_type: bigint, description: Its volume after each month that was not collected for it is filled in with its monthly mean.}
      - {name: ratio_within_corpus, data_type: double, description: "Like `population_ratio`, but with the population share computed among the corpus's countries only."}

  - name: bias_correlations
    description: Pearson correlations over countries, where there are four or more.
    data_tests:
      - unique_grain:
          name: bias_correlations_grain
          arguments: {columns: [bias, factor, is_without_outliers]}
    columns:
      - {name: bias, data_type: varchar, description: production (of volume) or sampling (of volume per head).}
      - {name: factor, data_type: varchar, description: The column of `production_bias` that it is correlated with.}
      - {name: is_without_outliers, data_type: boolean, description: Whether the countries of `bias_outliers` are left out.}
      - {name: pearson, data_type: double, description: The correlation.}
      - {name: p_value, data_type: double, description: "Its two-sided p-value, corrected for skewed indicators and for the similarity of countries in one world region."}
      - {name: country_count, data_type: bigint, description: The number of countries that have both values.}

  - name: balanced_sample
    description: A row per country of the corpus, with its contribution to a sample balanced by population or speakers.
    data_tests:
      - unique_grain:
          name: balanced_sample_grain
          arguments: {columns: [country_code]}
    columns:
      - &country_code {name: country_code, data_type: varchar, description: The ISO 3166-1 alpha-2 code.}
      - {name: population_share, data_type: double, description: "Its share of the people, or speakers, of the corpus's countries."}
      - {name: available_words, data_type: bigint, description: The number of its words in the corpus.}
      - {name: target_words, data_type: bigint, description: The number of words that it should contribute; null if its population or number of speakers is unknown.}
      - {name: sampled_words, data_type: bigint, description: "The number of words that it contributes, in whole documents."}
      - {name: shortfall_words, data_type: bigint, description: The number of words by which `available_words` falls short of `target_words`.}
      - {name: document_count, data_type: bigint, description: The number of documents that it contributes.}
      - {name: weighted_by, data_type: varchar, description: "speakers if `demographics` gives them, or else population."}

  - name: balanced_documents
    description: A row per document of the balanced sample.
    data_tests:
      - unique_grain:
          name: balanced_documents_grain
          arguments: {columns: [document_id], not_null: [country_code]}
    columns:
      - {name: document_id, data_type: bigint, description: "The text, as in `documents`."}
      - *country_code

  - name: language_shares
    description: A row per country, month and language.
    data_tests:
      - unique_grain:
          name: language_shares_grain
          arguments: {columns: [country_code, month, language], nullable: [month]}
    columns:
      - *country_code
      - &month {name: month, data_type: date, description: The first day of the month; null for undated text.}
      - {name: language, data_type: varchar, description: The language's ISO 639 code.}
      - &count {name: count, data_type: bigint, description: "The number of documents whose language is given or that have at least 50 characters, or the sum of `language_counts`."}
      - {name: share, data_type: double, description: Its share of that country and month.}

  - name: language_diversity
    description: A row per country and month.
    data_tests:
      - unique_grain:
          name: language_diversity_grain
          arguments: {columns: [country_code, month], nullable: [month]}
    columns:
      - *country_code
      - *month
      - {name: hhi, data_type: double, description: "The Herfindahl-Hirschman index, which is the sum of squared language shares. It is 1 for one language, and lower for more."}
      - {name: unbiased_hhi, data_type: double, description: "`hhi` corrected for its upward bias in small samples. The tests use this value."}
      - *count
      - {name: language_count, data_type: bigint, description: The number of languages.}

  - name: diversity_changes
    description: A row per country with dated text, saying whether its diversity changed during the event.
    data_tests:
      - unique_grain:
          name: diversity_changes_grain
          arguments: {columns: [country_code], not_null: [verdict]}
    columns:
      - *country_code
      - {name: p_value, data_type: double, description: "Descriptive: the chapter's t-test of the event's months against the same months a year before. It takes months as independent, so it is too small where they are not. Report `change_p_value`."}
      - {name: baseline_p_value, data_type: double, description: "Descriptive: the same t-test one year earlier."}
      - {name: did_estimate, data_type: double, description: "The difference-in-differences estimate: `change` minus `baseline_change`."}
      - {name: verdict, data_type: varchar, description: "new, stronger than before, existing trend, no change or can't tell."}
      - {name: reason, data_type: varchar, description: Why the verdict is can't tell.}
      - {name: q_value, data_type: double, description: The false-discovery rate of `change_p_value` across countries. A change needs 0.05 or less.}
      - {name: change, data_type: double, description: The increase in `unbiased_hhi` since the same months of the previous year. A positive value means less diversity.}
      - {name: baseline_change, data_type: double, description: "The same increase, one year earlier."}
      - {name: did_low, data_type: double, description: "The lower end of the estimate's 95% interval, which allows for autocorrelated months."}
      - {name: did_high, data_type: double, description: The upper end of that interval.}
      - {name: did_p_value, data_type: double, description: The estimate's two-sided p-value. A new or stronger change needs 0.05 or less.}
      - {name: month_count, data_type: bigint, description: The number of months compared in each year.}
      - {name: change_p_value, data_type: double, description: "The two-sided p-value of `change`, allowing for seasons and autocorrelated months."}

  - name: demographics_findings
    description: A row per finding of the area's summary.
    data_tests:
      - unique_grain:
          name: demographics_findings_grain
          arguments: {columns: [kind, figures]}
    columns:
      - {name: kind, description: "What the finding is about, which selects its wording."}
      - {name: figures, description: Its numbers and examples as JSON.}

unit_tests:
  - name: hhi_and_its_unbiased_form
    model: int_language_diversity
    given:
      - input: ref('int_country_counts')
        rows:
          - {country_code: NA, language: en, count: 3}
          - {country_code: NA, language: af, count: 1}
          - {country_code: "NO", language: "no", count: 1}
    expect:
      rows:
        - {country_code: NA, hhi: 0.625, unbiased_hhi: 0.5}
        - {country_code: "NO", hhi: 1, unbiased_hhi: null}

  - name: volumes_by_region
    model: corpus_volumes
    given:
      - input: ref('int_country_counts')
        rows:
          - {country_code: AT, language: de, volume: 1}
          - {country_code: DE, language: de, volume: 3}
      - input: ref('int_country_figures')
        rows:
          - {country_code: AT, world_region: West}
          - {country_code: DE, world_region: West}
    expect:
      rows:
        - {level: country, name: DE, share: 0.75}
        - {level: country, name: AT, share: 0.25}
        - {level: language, name: de, share: 1}
        - {level: region, name: West, share: 1}

  - name: shares_of_text_against_shares_of_people
    model: production_bias
    given:
      - input: ref('int_country_counts')
        rows:
          - {country_code: AT, volume: 50}
          - {country_code: DE, volume: 50}
      - input: ref('int_country_figures')
        rows:
          - {country_code: AT, population: 25}
          - {country_code: DE, population: 75}
          - {country_code: FR, population: 100}
    expect:
      rows:
        - {country_code: AT, population_share: 0.125, volume_per_head: 2, ratio_within_corpus: 2}
        - {country_code: DE, population_share: 0.375, volume_per_head: 0.6666666666666666, ratio_within_corpus: 0.6666666666666666}

  - name: months_that_were_not_collected
    description: AT has DE's rate in one month of two. LI has too few texts for its missing month to be imputed.
    model: production_bias
    given:
      - input: ref('int_country_counts')
        rows:
          - {country_code: AT, month: 2020-01-01, count: 49, volume: 49, is_given: true}
          - {country_code: DE, month: 2020-01-01, count: 49, volume: 49, is_given: true}
          - {country_code: DE, month: 2020-02-01, count: 49, volume: 49, is_given: true}
          - {country_code: LI, month: 2020-02-01, count: 4, volume: 4, is_given: true}
      - input: ref('int_country_figures')
        rows: [{country_code: AT}, {country_code: DE}, {country_code: LI}]
    expect:
      rows:
        - {country_code: AT, volume: 49, corpus_share: 0.49}
        - {country_code: DE, volume: 98, corpus_share: 0.49}
        - {country_code: LI, volume: 4, corpus_share: 0.02}

  - name: a_country_below_its_target_contributes_all_its_words
    model: balanced_sample
    given:
      - input: ref('int_balanced_targets')
        rows:
          - {country_code: NG, available_words: 30, target_words: 100}
      - input: ref('int_balanced_documents')
        rows:
          - {country_code: NG, token_count: 30}
    expect:
      rows:
        - {sampled_words: 30, shortfall_words: 70}

  - name: missing_or_constant_months_give_no_verdict
    model: diversity_changes
    given:
      - input: ref('int_event_months')
        rows:
          - {country_code: AA, event: 1, previous: 1, earliest: 1}
          - {country_code: AA, event: 1, previous: 1, earliest: 1}
          - {country_code: BB, event: 0.5, previous: 0.4, earliest: 0.3}
          - {country_code: BB, event: 0.6, previous: null, earliest: 0.3}
      - input: ref('int_diversity_tests')
        rows: []
    expect:
      rows:
        - {country_code: AA, p_value: null, verdict: can't tell}
        - {country_code: BB, p_value: null, verdict: can't tell}
