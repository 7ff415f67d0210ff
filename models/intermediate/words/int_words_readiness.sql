{{ check_place_totals(ref('int_place_totals'), min_place_count=2, min_document_count=20) }}
