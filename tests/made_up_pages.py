"""Made-up articles and pairs for a digest, and what a test reads off the page."""

import csv

import numpy as np
import pyarrow as pa

from ppi_spark.formats.documents import as_documents


def articles(count=5, first=1, **columns):
    numbers, scores = range(first, first + count), np.linspace(0.99, 0.3, count)
    plain = {
        "pmid": list(numbers),
        "title": [f"Made-up article {number}" for number in numbers],
        "abstract": ["ABC1 binds XYZ2."] * count,
        "score": scores,
        "relevant": scores > 0.4,
    }
    return as_documents(pa.table(plain | columns))


def interaction(record_id, a, b, sentence="ABC1 binds XYZ2.", **fields):
    """Each partner is its name, start and end."""
    row = {"record_id": record_id, "sentence": sentence, "sentence_start": 0, "score": 0.9}
    for side, (name, start, end) in (("a", a), ("b", b)):
        row |= {f"{side}_name": name, f"{side}_text": name, f"{side}_start": start, f"{side}_end": end}
    return row | {"interacts": True, "negated": False, "speculated": False} | fields


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def listed(page):
    return page.eval_on_selector_all("#list li", "rows => rows.map(row => Number(row.dataset.id))")


def states(page):
    return page.eval_on_selector_all("#list li", "rows => rows.map(row => row.dataset.decision)")
