import numpy as np
import pyarrow as pa
import pytest

from ppi_spark.errors import InputError
from ppi_spark.formats import ranking


def pieces(rows):
    random = np.random.default_rng(0)
    scores = random.integers(0, 50, rows).astype(np.float32) / 50
    table = pa.table({"score": scores, "record_id": random.permutation(rows), "mesh": [["a"]] * rows})
    return [table.slice(0, 0), *map(pa.table, table.to_batches(1700))]


@pytest.mark.parametrize("top", [None, 1, 5000])
@pytest.mark.parametrize("small", [1, 100_000, 1 << 30])
def test_order_is_that_of_a_plain_sort_at_any_size(monkeypatch, small, top):
    monkeypatch.setattr(ranking, "SMALL_BYTES", small)
    tables = pieces(20_000)
    expected = sorted(pa.concat_tables(tables).to_pylist(), key=lambda row: (-row["score"], row["record_id"]))
    found = pa.concat_tables(ranking.best_first(tables, top))
    assert (found.to_pylist(), found.schema) == (expected[:top], tables[0].schema)


def test_a_failure_to_read_the_rows_comes_out_as_it_was_raised(monkeypatch):
    monkeypatch.setattr(ranking, "SMALL_BYTES", 1)

    def failing():
        yield from pieces(5000)
        raise InputError("a file is damaged")

    with pytest.raises(InputError, match=r"^a file is damaged$"):
        list(ranking.best_first(failing()))
