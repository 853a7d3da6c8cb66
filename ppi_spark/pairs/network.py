"""Turns sentences that report an interaction into one edge for each pair of genes."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import DOCUMENTS, Tally
from ppi_spark.formats.interactions import INTERACTIONS, NETWORK, PARTNER, for_both
from ppi_spark.formats.ranking import best_first
from ppi_spark.formats.works import LINK_COLUMNS, Works, links_of
from ppi_spark.genes.keys import Keys, name_keys, paired, unordered

MOST_PMIDS = 100

EVIDENCE = pa.schema(
    [
        *for_both(PARTNER),
        *map(INTERACTIONS.field, ["score", "sentence", "interaction_word", "speculated"]),
        *map(DOCUMENTS.field, [*LINK_COLUMNS, "pmid", "year", "retracted"]),
        ("pair", pa.int64()),
    ]
)
"""The best sentence of one article for one pair."""

EDGES = NETWORK.append(pa.field("tie", pa.int64()))
"""Many articles saturate the score, so `tie` orders equal scores by articles, and then by pair."""

# A row of evidence can stand for weaker ones too. These further columns then sum them all up.
_TOTALS = {"articles": "sum", "all_wrong": "product", "first_year": "min", "last_year": "max"}
_NAMED = 1 << 62
_TIE_STEP = 1 << 40


def node_keys(pairs: pa.Table, side: str) -> Keys:
    """A partner's gene id, or for one that has none a larger number that its name decides."""
    ids = pairs[f"{side}_gene_id"].fill_null(0).to_numpy()
    return np.where(ids > 0, ids, name_keys(pairs[f"{side}_name"]) | _NAMED)


def evidence_of(pairs: pa.Table, tally: Tally) -> pa.Table:
    """The EVIDENCE in a table that holds all the pairs of some articles, with the articles' columns."""
    a, b = node_keys(pairs, "a"), node_keys(pairs, "b")
    negated, retracted = (pairs[name].to_numpy() for name in ("negated", "retracted"))
    tally["pairs left out: negated"] += int(negated.sum())
    tally["pairs left out: retracted article"] += int((retracted & ~negated).sum())
    tally["pairs left out: a gene with itself"] += int(((a == b) & ~negated & ~retracted).sum())

    columns = {name: pairs[name] for name in EVIDENCE.names if name != "pair"} | {"pair": unordered(a, b)}
    for name in PARTNER.names:
        first, second = pairs[f"a_{name}"], pairs[f"b_{name}"]
        columns[f"a_{name}"] = pc.if_else(a < b, first, second)
        columns[f"b_{name}"] = pc.if_else(a < b, second, first)
    evidence = pa.table(columns).cast(EVIDENCE)
    rows = _by_strength(evidence)
    # Retracted rows stay for now: they also withdraw the same claim in the article's preprint.
    rows = rows[(~negated & (a != b))[rows]]
    claims = paired(evidence["pair"].to_numpy(), evidence["record_id"].to_numpy())
    return evidence.take(rows[np.unique(claims[rows], return_index=True)[1]])


def edges_of(read: Callable[[list[str]], Iterable[pa.Table]], tally: Tally) -> pa.Table:
    """The EDGES of all the EVIDENCE for some pairs. `read` gives the named columns, a table at a time.

    Only each pair's best rows are held, so a pair with a million articles needs no more memory than any.
    """
    works = Works(joined(map(links_of, read(LINK_COLUMNS)), EVIDENCE))
    linked, alone = [], []
    for evidence in read(EVIDENCE.names):
        is_linked = works.is_linked(evidence["record_id"].to_numpy())
        linked.append(evidence.filter(is_linked))
        others = evidence.filter(~is_linked & ~evidence["retracted"].to_numpy())
        alone.append(_folded(_with_totals(others, np.ones(len(others), bool)), MOST_PMIDS))
    once = _one_for_each_work(joined(linked, EVIDENCE), works, tally)
    return _as_edges(_folded(pa.concat_tables([once, *alone]), MOST_PMIDS))


def ranked(edges: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """The NETWORK that some EDGES make, best first, in bounded memory."""
    return (table.drop_columns("tie") for table in best_first(edges, tie="tie"))


def _as_edges(leading: pa.Table) -> pa.Table:
    """Each pair's best row, with the totals and the PMIDs of all its rows."""
    edges = _folded(leading, 1)
    pair, cited = edges["pair"].to_numpy(), leading.select(["pair", "pmid"]).drop_null()
    pmid_offsets = np.append(np.searchsorted(cited["pair"], pair), len(cited)).astype(np.int32)
    columns = dict(zip(edges.column_names, edges.columns, strict=True)) | {
        "score": np.round(1 - edges["all_wrong"].to_numpy(), 6),
        "pmids": pa.ListArray.from_arrays(pmid_offsets, cited["pmid"].combine_chunks()),
        "tie": pair % _TIE_STEP - edges["articles"].to_numpy() * _TIE_STEP,
    }
    return pa.table(columns).select(EDGES.names).cast(EDGES)


def _by_strength(evidence: pa.Table) -> NDArray[np.uint64]:
    """The rows by pair, and then a plain statement before a hedged one, whatever their scores."""
    order = {"pair": "ascending", "speculated": "ascending", "score": "descending", "record_id": "descending"}
    return pc.sort_indices(evidence.select(list(order)).combine_chunks(), list(order.items())).to_numpy()


def _with_totals(evidence: pa.Table, counted: Flags) -> pa.Table:
    """A row that is not counted adds only its year."""
    all_wrong = 1 - counted * evidence["score"].to_numpy().astype(np.float64)
    totals = [counted.astype(np.int64), all_wrong, evidence["year"], evidence["year"]]
    return pa.table([*evidence.columns, *totals], [*EVIDENCE.names, *_TOTALS])


def _folded(evidence: pa.Table, most: int) -> pa.Table:
    """Each pair's `most` strongest rows, by pair. The last of them takes in the totals of the rest."""
    rows = _by_strength(evidence)
    pair = evidence["pair"].to_numpy()[rows]
    return _merged(evidence, rows, np.arange(len(rows)) - np.searchsorted(pair, pair) < most)


def _merged(evidence: pa.Table, rows: NDArray[np.uint64], kept: Flags) -> pa.Table:
    """The kept ones of some rows, each with the totals of those that follow it."""
    runs = evidence.select(list(_TOTALS)).take(rows).append_column("run", pa.array(np.cumsum(kept)))
    totals = runs.group_by("run", use_threads=False).aggregate(list(_TOTALS.items())).sort_by("run")
    best = evidence.select(EVIDENCE.names).take(rows[kept])
    return pa.table([*best.columns, *totals.drop_columns("run").columns], evidence.column_names)


def _one_for_each_work(evidence: pa.Table, works: Works, tally: Tally) -> pa.Table:
    """A preprint and its paper count as one article, and as none if either is retracted."""
    claim = paired(evidence["pair"].to_numpy(), works.of(evidence["record_id"].to_numpy()))
    retracted = evidence["retracted"].to_numpy()
    withdrawn = np.isin(claim, claim[retracted])
    tally["pairs left out: preprint of a retracted article"] += int((withdrawn & ~retracted).sum())
    rows = _by_strength(evidence)
    rows = rows[~withdrawn[rows]]
    rows = rows[np.argsort(claim[rows], kind="stable")]
    is_best = np.zeros(len(evidence), bool)
    is_best[rows[np.unique(claim[rows], return_index=True)[1]]] = True
    tally["pairs counted once: in a preprint and in its paper"] += len(rows) - int(is_best.sum())
    return _merged(_with_totals(evidence, is_best), rows, is_best[rows])
