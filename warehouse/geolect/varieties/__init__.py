"""Classification of national varieties (Dunn, section 6)."""
