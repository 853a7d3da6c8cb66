"""`ppi-spark features`: `step` counts `text` and `tagged` families by `labels`, and writes `tables`."""
