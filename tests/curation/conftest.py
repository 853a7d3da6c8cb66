"""Opens a digest in a real browser."""

import pytest

from ppi_spark.pages.digest import Digest


@pytest.fixture
def show(browse, tmp_path):
    """Open a digest of a table of articles."""

    def open_digest(table, name="digest", before=None, **fields):
        path = tmp_path / f"{name}.html"
        plain = {"title": "Digest", "desk": "d", "articles": table, "curator": "Ann"}
        path.write_text(Digest(**plain | fields).html(), "utf-8")
        return browse(path, before)

    return open_digest
