"""What `evaluate pairs` runs: `methods` on `trials`. `found` judges what came out of raw text."""
