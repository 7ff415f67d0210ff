unit_tests:
  - name: precision_recall_and_f1
    description: B is never predicted, so its precision is undefined and its F1 is 0.
    model: variety_class_scores
    given:
      - input: ref('variety_confusion')
        rows:
          - {language: es, features: f, train_register: all, test_register: all, variety: A, predicted_variety: A, sample_count: 3}
          - {language: es, features: f, train_register: all, test_register: all, variety: B, predicted_variety: A, sample_count: 2}
    expect:
      rows:
        - {variety: A, precision: 0.6, recall: 1, f1: 0.75}
        - {variety: B, precision: null, recall: 0, f1: 0}
