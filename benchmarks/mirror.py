"""Writes a made-up mirror of MEDLINE, of any size: `python -m benchmarks.mirror FOLDER`.

Beside `baseline/` and `updatefiles/` it writes the right answers. `current.tsv` has the PMID and title of
each record that stands at the end, and `positives.txt` those whose text is on protein interactions.
It measures speed and bookkeeping, and says nothing of accuracy.
"""

import argparse
import hashlib
import random
import re
import warnings
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip

import ppi_spark
from benchmarks import DATA
from benchmarks.harness import FILE_RECORDS
from benchmarks.records import Prose, frames

SHARES = {"interactions": 0.03, "other biology": 0.12, "medicine": 0.85}
SHARE_WITH_ABSTRACT = 0.72

Key = tuple[int, int]
"""A PMID and its version."""


class Written(NamedTuple):
    title: str
    is_relevant: bool


def write_mirror(folder: Path, files: int, records: int, updates: int, seed: int) -> None:
    """An update file is half the size of a baseline file."""
    write, rng = partial(_write_file, folder, seed), random.Random(seed)
    firsts = range(1, files * records + 1, records)
    baseline = [[(pmid, 1) for pmid in range(first, first + records)] for first in firsts]
    standing: dict[Key, Written] = {}
    _material(seed)  # Once, for all the processes.
    with ProcessPoolExecutor() as pool:
        for written in pool.map(partial(write, "baseline"), range(1, files + 1), baseline):
            standing |= written

    deleted: list[Key] = []
    for number in range(files + 1, files + updates + 1):
        # Most of a real update revises old records. Each rare event comes a few times.
        rare, first = 1 + records // 400, (number - 1) * records + 1
        restored, chosen = deleted[::2], rng.sample(list(standing), 3 * records // 8 + rare)
        deleted, revised = chosen[:rare], chosen[rare:]
        second_versions = [(pmid, 2) for pmid, _ in revised[:rare] if (pmid, 2) not in deleted]
        new = [(pmid, 1) for pmid in range(first, first + records // 8)]
        standing |= write(
            "updatefiles", number, [*revised, *second_versions, *revised[-rare:], *restored, *new], deleted
        )
        for key in deleted:
            del standing[key]

    current = {pmid: standing[pmid, version] for pmid, version in sorted(standing)}
    (folder / "current.tsv").write_text(
        "".join(f"{pmid}\t{one.title}\n" for pmid, one in current.items()), "utf-8"
    )
    (folder / "positives.txt").write_text(
        "".join(f"{pmid}\n" for pmid, one in current.items() if one.is_relevant)
    )


def _write_file(
    root: Path, seed: int, folder: str, number: int, keys: Sequence[Key], deleted: Sequence[Key] = ()
) -> dict[Key, Written]:
    (subjects, every_frame), rng = _material(seed), random.Random(f"{seed} {number}")
    written, parts = {}, ['<?xml version="1.0" encoding="utf-8"?>', "<PubmedArticleSet>"]
    for key, subject in zip(keys, rng.choices(list(SHARES), SHARES.values(), k=len(keys)), strict=True):
        title = rng.choice(subjects[subject].titles)
        abstract = subjects[subject].abstract(rng) if rng.random() < SHARE_WITH_ABSTRACT else ""
        parts.append(
            rng.choice(every_frame).format(
                pmid=key[0], version=key[1], title=escape(title), abstract=abstract
            )
        )
        written[key] = Written(title, subject == "interactions")
    if deleted:
        pmids = (f'<PMID Version="{version}">{pmid}</PMID>' for pmid, version in deleted)
        parts += ["<DeleteCitation>", *pmids, "</DeleteCitation>"]
    content = igzip.compress("\n".join([*parts, "</PubmedArticleSet>\n"]).encode(), 3, mtime=0)
    file = root / folder / f"pubmed26n{number:04}.xml.gz"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    Path(f"{file}.md5").write_text(f"MD5({file.name})= {hashlib.md5(content).hexdigest()}\n")
    return written


@cache
def _material(seed: int) -> tuple[dict[str, Prose], list[str]]:
    def prose(articles: pa.Table) -> Prose:
        return Prose(*(articles[name].drop_null().to_pylist() for name in ("title", "abstract")))

    labelled = ppi_spark.read(
        [DATA / "triage" / "bc3_act" / f"{name}.jsonl.gz" for name in ("train", "dev")], labelled=True
    )
    subjects = {
        "interactions": prose(labelled.filter(pc.field("label") == 1)),
        "other biology": prose(labelled.filter(pc.field("label") == 0)),
        "medicine": prose(ppi_spark.read(DATA / "medline" / "bulk")),
    }
    words = re.findall(r"[a-z]{4,}", " ".join(subjects["medicine"].titles))
    return subjects, frames(words, random.Random(seed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=4, help="of the baseline")
    parser.add_argument("--records", type=int, default=FILE_RECORDS, help="in each of them")
    parser.add_argument("--updates", type=int, default=0, help="update files")
    parser.add_argument("--seed", type=int, default=0)
    warnings.simplefilter("ignore")  # The corpora overlap, which `read` points out.
    write_mirror(**vars(parser.parse_args()))
