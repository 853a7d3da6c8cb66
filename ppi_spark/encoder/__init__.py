"""The transformer behind `--rerank`.

`reader` runs it. Only `training` needs PyTorch, with its parts `network`, `adaptation`, `lean` and `export`.
"""
