"""Convert input files to rows of located, tokenised text."""
