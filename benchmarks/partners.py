"""How many of RegulaTome's pairs have both partners found, and how many edges have both identified.

python -m benchmarks.partners
"""

import gzip
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks import DATA
from ppi_spark.genes.index import GeneIndex
from ppi_spark.tagging.tagger import Tagger
from ppi_spark.text.tokens import tokenise

_PARTNERS = {"Protein", "Family", "Complex"}
_SPECIES = "Homo_sapiens", "Mus_musculus", "Saccharomyces_cerevisiae"


def pairs_found(corpus: Path) -> tuple[int, int]:
    """The gold pairs whose partners are both overlapped by mentions in one sentence, and all gold pairs."""
    with gzip.open(corpus, "rt") as lines:
        documents = [one for one in map(json.loads, lines) if one["entities"] is not None]
    texts = [document["text"] for document in documents]
    tokens = tokenise(pa.array(texts), breaks=[max(text.find("\n"), 0) for text in texts])
    sentences: dict[int, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for mention in GeneIndex.load().mentions(Tagger.load().tag(tokens)).to_pylist():
        document, first = documents[mention["document"]], mention["first_token"]
        start, end = tokens.start[first], tokens.end[mention["end_token"] - 1]
        overlaps = [min(end, one["end"]) - max(start, one["start"]) for one in document["entities"]]
        if max(overlaps, default=0) > 0:
            entity = document["entities"][overlaps.index(max(overlaps))]
            if entity["type"] in _PARTNERS:
                sentences[mention["document"]][tokens.sentence_of[first]].add(entity["text"].lower())
    found = [
        any(a & names and b & names for names in sentences[number].values())
        for number, document in enumerate(documents)
        for a, b in _gold_pairs(document)
    ]
    return sum(found), len(found)


def _gold_pairs(document: dict[str, Any]) -> set[frozenset[frozenset[str]]]:
    """Each partner is the set of its equivalent names."""
    name_of = {entity["id"]: entity["text"].lower() for entity in document["entities"]}
    partner = {name: frozenset([name]) for name in name_of.values()}
    for ids in document["equiv"]:
        joined = frozenset(name for one in ids if one in name_of for name in partner[name_of[one]])
        partner |= dict.fromkeys(joined, joined)
    wanted = {entity["text"].lower() for entity in document["entities"] if entity["type"] in _PARTNERS}
    names = ({pair["a"].lower(), pair["b"].lower()} for pair in document["ppi"])
    pairs = {frozenset(map(partner.__getitem__, two)) for two in names if two <= wanted}
    return {pair for pair in pairs if len(pair) == 2}


def edges_identified(data: Path) -> tuple[int, int]:
    articles = [str(data / "triage" / name / "test.jsonl.gz") for name in ("bc3_act", "bc6_pm")]
    genes = [
        f"--genes={data}/genes/{name}" for name in (*(f"{one}.gene_info.gz" for one in _SPECIES), "famplex")
    ]
    with tempfile.TemporaryDirectory() as folder:
        out = f"{folder}/network.parquet"
        subprocess.run(
            [sys.executable, "-m", "ppi_spark", "export", "network", *articles, *genes, "--out", out],
            check=True,
        )
        edges = pq.read_table(out)
    a, b = (pc.field(f"{side}_gene_id").is_valid() | pc.field(f"{side}_famplex").is_valid() for side in "ab")
    return len(edges.filter(a & b)), len(edges)


if __name__ == "__main__":
    for what, (part, whole) in {
        "RegulaTome dev pairs with both partners found": pairs_found(
            DATA / "pairs" / "regulatome_dev.jsonl.gz"
        ),
        "Edges with both partners identified": edges_identified(DATA),
    }.items():
        print(f"{what}: {part:,} of {whole:,}, {part / whole:.1%}")
