"""What a sentence says around a pair. `analysis` gathers it from the other modules."""
