"""What a sentence says around a pair: its `outline`, dependency `paths`, and `scopes` of denial."""
