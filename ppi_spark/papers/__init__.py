"""What exists only to repeat the experiments of the two papers that the methods come from."""
