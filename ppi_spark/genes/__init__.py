"""Gene mentions, and the identifiers that they stand for."""
