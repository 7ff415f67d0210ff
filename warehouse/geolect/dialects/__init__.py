"""Place embeddings, clusters and their scores (Hovy & Purschke 2018)."""
