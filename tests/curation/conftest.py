"""A real browser for the tests of the digest."""

import os
import shutil

import pytest

from ppi_spark.pages.digest import Digest


@pytest.fixture(scope="session")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    program = os.environ.get("PPI_SPARK_CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("there is no chromium on PATH; install it, or set PPI_SPARK_CHROMIUM")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def browse(chromium):
    """Open a file offline, in a profile of this test's own. A script error or a request fails the test."""
    profile = chromium.new_context(offline=True, viewport={"width": 1360, "height": 860}, has_touch=True)
    profile.set_default_timeout(20_000)
    faults = []
    profile.on("weberror", lambda event: faults.append(event.error))
    profile.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))

    def open_page(path, before=None):
        page = profile.new_page()
        if before:
            page.add_init_script(before)
        page.goto(path.as_uri())
        return page

    yield open_page
    profile.close()
    assert not faults


@pytest.fixture
def show(browse, tmp_path):
    """Open a digest of a table of articles."""

    def open_digest(table, name="digest", before=None, **fields):
        path = tmp_path / f"{name}.html"
        plain = {"title": "Digest", "desk": "d", "articles": table, "curator": "Ann"}
        path.write_text(Digest(**plain | fields).html(), "utf-8")
        return browse(path, before)

    return open_digest
