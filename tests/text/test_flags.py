import numpy as np

from ppi_spark.text.flags import count_between, looked_up, running_count
from ppi_spark.text.lexicon import Lexicon, are_listed, first_fit


def test_flags_are_looked_up_and_counted_as_by_numpy():
    random = np.random.default_rng(0)
    flags, rows = random.random(50) < 0.5, random.integers(50, size=200, dtype=np.int32)
    for table in (flags, np.arange(-25, 25, dtype=np.int8)):
        assert looked_up(table, rows).tolist() == table[rows].tolist()
    assert running_count(flags).tolist() == [0, *np.cumsum(flags)]
    a, b = rows[:100] - 1, rows[100:]
    assert count_between(flags, a, b).tolist() == [flags[i + 1 : j].sum() for i, j in zip(a, b, strict=True)]


def test_hashes_that_end_alike_are_told_apart():
    hashes = np.array([7, 7 + (1 << 40), 8, 9], np.uint64)
    assert are_listed(hashes, hashes[[1, 3]]).tolist() == [False, True, False, True]


def test_a_word_gets_the_first_pattern_that_fits_all_of_it():
    words = Lexicon.of(["ab", "a", "b", "abc"]).cased
    assert first_fit(words, ["a|b", "a.?"]).tolist() == [1, 0, 0, -1]
