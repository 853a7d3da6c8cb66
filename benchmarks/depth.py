"""`python -m benchmarks.depth`: what a gene question misses, by how far down a store searches."""

import numpy as np

import ppi_spark
from benchmarks import DATA
from ppi_spark.store.schemas import PROMISING_SHARE

SHARES = (1, 0.5, PROMISING_SHARE, PROMISING_SHARE / 2)


def main() -> None:
    """Scores are probabilities, so their sum is the number of right pairs to expect."""
    articles = ppi_spark.read(DATA / "medline" / "bulk")
    triage = ppi_spark.score(articles)["score"].to_numpy() / ppi_spark.load_triage().threshold
    pairs = ppi_spark.extract(articles)
    pairs = pairs.filter(pairs["interacts"])
    of_pairs, weights = triage[pairs["document"].to_numpy()], pairs["score"].to_numpy()
    print(f"{len(articles):,} articles, {len(pairs):,} pairs")
    for share in SHARES:
        missed = np.average(of_pairs < share, weights=weights)
        print(f"{share} of the threshold: {np.mean(triage >= share):.1%} searched, {missed:.1%} missed")


if __name__ == "__main__":
    main()
