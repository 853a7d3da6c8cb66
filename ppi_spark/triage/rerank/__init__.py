"""The second reader of articles: `model` scores with the encoder, and `mixing` fits it to a fast model."""
