models:
  - name: geolocation_scores
    description: A row per geolocator, scored on held-out texts, as in Table 2 of Hovy & Purschke.
    data_tests:
      - unique_grain:
          name: geolocation_scores_grain
          arguments: {columns: [model]}
    columns:
      - &model {name: model, data_type: varchar, description: "recommended, or the paper's most_frequent, bag_of_words or doc2vec."}
      - {name: accuracy, data_type: double, description: The share of test texts whose place was predicted exactly.}
      - {name: accuracy_161km, data_type: double, description: The share placed within 161 km (100 miles).}
      - {name: median_km, data_type: double, description: The median error.}
      - {name: mean_km, data_type: double, description: The mean error.}
      - {name: radius_coverage, data_type: double, description: "The share of test texts whose true location is within the predicted 80% radius. Only `recommended` predicts a radius, and not for countries."}
      - {name: held_out_by, data_type: varchar, description: "How test texts were chosen: split, latest period, authors or documents."}
      - &trained {name: training_document_count, data_type: bigint, description: The number of texts that the model learned from.}
      - {name: test_document_count, data_type: bigint, description: The number of test texts.}
      - {name: shared_author_document_count, data_type: bigint, description: The number of test texts whose author also has training texts. The corpus's own `split` column can cause this.}
      - {name: guess_accuracy, data_type: double, description: "For `recommended`, a baseline: its accuracy when it predicts without seeing the text."}
      - {name: guess_median_km, data_type: double, description: The median error of that baseline.}
      - {name: p_value, data_type: double, description: "The p-value of a one-sided test, over authors, that the predictions fit their own texts better than they fit other texts."}
      - {name: is_better_than_guessing, data_type: boolean, description: "Whether `p_value` is at most 0.01, and `median_km` or `accuracy` is better than the baseline's."}

  - name: geolocation_predictions
    description: A row per geolocator and test text.
    data_tests:
      - unique_grain:
          name: geolocation_predictions_grain
          arguments: {columns: [model, document_id], not_null: [predicted_place_id]}
    columns:
      - *model
      - {name: document_id, data_type: bigint, description: "The text, as in `documents`."}
      - {name: place_id, data_type: integer, description: Its true place.}
      - {name: predicted_place_id, data_type: integer, description: The predicted place.}
      - {name: error_km, data_type: double, description: The distance between the predicted and the true location.}
      - {name: radius_km, data_type: double, description: The radius around the prediction that should contain the true location 80% of the time.}
      - *trained

  - name: geolocation_findings
    description: A row per finding of the area's summary.
    data_tests:
      - unique_grain:
          name: geolocation_findings_grain
          arguments: {columns: [kind, figures]}
    columns:
      - {name: kind, description: "What the finding is about, which selects its wording."}
      - {name: figures, description: Its numbers and examples as JSON.}
