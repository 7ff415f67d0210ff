"""The tokeniser, character n-grams and language identification."""
