"""Maps and charts of a study's tables, shared by the app and by export."""
