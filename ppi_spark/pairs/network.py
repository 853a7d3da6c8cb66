"""Turns sentences that report an interaction into one edge for each pair of genes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark import engine
from ppi_spark.arrays import Flags, distinct
from ppi_spark.formats.documents import DOCUMENTS, Tally
from ppi_spark.formats.interactions import INTERACTIONS, NETWORK, PARTNER, for_both
from ppi_spark.formats.works import LINK_COLUMNS, Works
from ppi_spark.genes.keys import Keys, name_keys
from ppi_spark.genes.organisms import HUMAN

MOST_PMIDS = 100

EVIDENCE = pa.schema(
    [
        *for_both(PARTNER),
        *map(INTERACTIONS.field, ["score", "sentence", "type", "interaction_word", "a_start", "b_start"]),
        *map(INTERACTIONS.field, ["negated", "speculated", "cited"]),
        *map(DOCUMENTS.field, [*LINK_COLUMNS, "pmid", "year", "retracted"]),
        ("a_node", pa.int64()),
        ("b_node", pa.int64()),
    ]
)
"""One sentence's claim, with the partners in the order of their nodes."""

_NAMED = 1 << 62

SCORE_TERMS = {
    "1": -2.17,
    "ln((0.001 + sentence_score) / (1.001 - sentence_score))": 0.13,
    "ln(1 + articles - articles_hedged)": 2.45,
    "ln(1 + articles_hedged)": 1.72,
    "articles_against / (articles + articles_against)": -1.66,
}
"""An edge's log-odds of being curated: terms in SQL, with their weights from `python -m benchmarks.edges`."""

ONLY_CITED = -1.0
"""Added where no article shows the pair. It is set, not fitted, to outweigh any sentence's score."""

# Whatever their scores, what an article shows comes before what it cites, and that before what it supposes.
# The rest only breaks ties.
STRENGTH = """(
    negated, speculated, coalesce(cited, false), -score,
    -record_id, least(a_start, b_start), greatest(a_start, b_start), sentence
)"""

_LINKS = """
    select distinct record_id, preprint_pmid, paper_pmid from evidence
    where coalesce(preprint_pmid, paper_pmid) is not null
    order by all
"""

_CLAIMS = f"""
    create temporary table claims as
    select a_node, b_node, coalesce(work, record_id) as work_id,
        arg_min(evidence.rowid, {STRENGTH}) as best,
        min(year) as first_year,
        max(year) as last_year,
        list(distinct type) filter (not negated) as types,
        bool_or(negated) and bool_and(negated or speculated) as against,
        bool_or(retracted) as withdrawn,
        count(distinct record_id) filter (not retracted) as records
    from evidence left join works using (record_id)
    group by a_node, b_node, work_id
"""
"""One row for each pair and work. A preprint and its paper are one work, withdrawn if either is retracted.

A work is against a pair if it denies it and never plainly states it.
"""

_TERMS = SCORE_TERMS | {"if(cited, 1, 0)": ONLY_CITED}
_LOG_ODDS = " + ".join(f"{weight} * ({term})" for term, weight in _TERMS.items())
_EDGES = f"""
    with totals as (
        select arg_min(best, {STRENGTH}) filter (not against) as best,
            count(*) filter (not against) as articles,
            count(*) filter (not against and speculated) as articles_hedged,
            count(*) filter (against) as articles_against,
            min(first_year) filter (not against) as first_year,
            max(last_year) filter (not against) as last_year,
            list_sort(list_distinct(flatten(list(types) filter (not against)))) as types,
            coalesce(min_by(pmid, {STRENGTH}, {MOST_PMIDS}) filter (pmid is not null and not against), [])
                as pmids,
            coalesce(max(pmid, {MOST_PMIDS}) filter (against), []) as pmids_against
        from claims join evidence on evidence.rowid = best
        where not withdrawn
        group by claims.a_node, claims.b_node
    ), edges as (
        select totals.*, evidence.* rename (score as sentence_score)
        from totals join evidence on evidence.rowid = best
    )
    select *, round(1 / (1 + exp(-({_LOG_ODDS}))), 6) as score
    from edges
    order by score desc, articles desc, a_node, b_node
"""

_LEFT_OUT = {
    "pairs left out: preprint of a retracted article": "sum(records) filter (withdrawn)",
    "pairs counted once: in a preprint and in its paper": "sum(records - 1) filter (not withdrawn)",
}


def node_keys(pairs: pa.Table, side: str) -> Keys:
    """A partner's gene id, or for one that has none a larger number that its name decides."""
    ids = pairs[f"{side}_gene_id"].fill_null(0).to_numpy()
    return np.where(ids > 0, ids, name_keys(pairs[f"{side}_name"]) | _NAMED)


def network_of(pairs: Iterable[pa.Table], tally: Tally) -> Iterator[pa.Table]:
    """The NETWORK of any number of pairs that have their articles' columns, best first."""
    with claims_of(pairs, EVIDENCE, tally) as connection:
        yield from edges_in(connection)


@contextmanager
def claims_of(pairs: Iterable[pa.Table], schema: pa.Schema, tally: Tally) -> Iterator["engine.Connection"]:
    """A database with the tables `evidence`, `works` and `claims`. `schema` is EVIDENCE, or that and more."""
    evidence = (_evidence(table, schema, tally) for table in pairs if len(table))
    with engine.database() as connection:
        with engine.streamed(connection, "arriving", chain([schema.empty_table()], evidence)):
            connection.execute("create temporary table evidence as from arriving")
        works = Works(connection.sql(_LINKS).to_arrow_table())
        records = distinct(works.papers, works.preprints)
        connection.register("works", pa.table({"record_id": records, "work": works.of(records)}))
        connection.execute(_CLAIMS)
        (counts,) = connection.sql(f"select {', '.join(_LEFT_OUT.values())} from claims").fetchall()
        tally.update({reason: count or 0 for reason, count in zip(_LEFT_OUT, counts, strict=True)})
        yield connection


def edges_in(claims: "engine.Connection") -> Iterator[pa.Table]:
    return (edges.select(NETWORK.names).cast(NETWORK) for edges in engine.tables_of(claims.sql(_EDGES)))


def in_node_order(pairs: pa.Table) -> pa.Table:
    """With `a_node` and `b_node`, and the partners turned round where that puts the lower node first."""
    a, b = node_keys(pairs, "a"), node_keys(pairs, "b")
    columns = dict(zip(pairs.column_names, pairs.columns, strict=True))
    for name in (name[2:] for name in pairs.column_names if name.startswith("a_")):
        first, second = pairs[f"a_{name}"], pairs[f"b_{name}"]
        columns[f"a_{name}"] = pc.if_else(a <= b, first, second)
        columns[f"b_{name}"] = pc.if_else(a <= b, second, first)
    if enzyme := columns.get("enzyme"):
        columns["enzyme"] = pc.if_else(pc.equal(pc.equal(enzyme, "a"), a <= b), "a", "b")
    return pa.table(columns | {"a_node": np.minimum(a, b), "b_node": np.maximum(a, b)})


def is_one_gene_twice(pairs: pa.Table) -> Flags:
    """A homodimer has one mention on both sides. Two mentions of one node are only two names for it."""
    a, b, a_start, b_start = (pairs[name].to_numpy() for name in ("a_node", "b_node", "a_start", "b_start"))
    return (a == b) & (a_start != b_start)


def as_human(pairs: pa.Table, orthologues: pa.Table) -> pa.Table:
    """With the human orthologue in place of each partner that has exactly one."""
    columns = dict(zip(pairs.column_names, pairs.columns, strict=True))
    for side in "ab":
        rows = pc.index_in(pairs[f"{side}_gene_id"], orthologues["gene_id"].combine_chunks())
        human = {name: orthologues[f"human_{name}"].take(rows) for name in ("gene_id", "symbol", "uniprot")}
        human |= {"name": human["symbol"], "taxon": pa.scalar(HUMAN, pa.int32())}
        for name, values in human.items():
            columns[f"{side}_{name}"] = pc.if_else(rows.is_valid(), values, pairs[f"{side}_{name}"])
    return pa.table(columns, pairs.schema)


def _evidence(pairs: pa.Table, schema: pa.Schema, tally: Tally) -> pa.Table:
    pairs = in_node_order(pairs.select([name for name in schema.names if name in pairs.column_names]))
    negated, retracted = (pairs[name].to_numpy() for name in ("negated", "retracted"))
    one_thing = is_one_gene_twice(pairs)
    tally["denials, which count against an edge"] += int(negated.sum())
    tally["pairs left out: retracted article"] += int((retracted & ~negated).sum())
    tally["pairs left out: a gene with itself"] += int((one_thing & ~negated & ~retracted).sum())
    # Retracted rows stay for now: they also withdraw the same claim in the article's preprint.
    columns = [
        pairs[f.name] if f.name in pairs.column_names else pa.nulls(len(pairs), f.type) for f in schema
    ]
    return pa.table(columns, schema=schema).filter(~one_thing)
