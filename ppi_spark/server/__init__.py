"""`ppi-spark serve`: the pages and a JSON API over a live store. It needs the `serve` extra."""
