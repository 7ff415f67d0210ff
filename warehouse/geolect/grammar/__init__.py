"""Construction grammars learned from a corpus (Dunn)."""
