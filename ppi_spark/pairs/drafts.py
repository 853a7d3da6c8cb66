"""The draft of a curator's record: a row for each article, pair of genes and detection method."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from ppi_spark import engine
from ppi_spark.formats.documents import DOCUMENTS
from ppi_spark.formats.interactions import KEYED_INTERACTIONS, NEW
from ppi_spark.methods.ontology import terms
from ppi_spark.pairs.mutants import mutant_of
from ppi_spark.pairs.network import STRENGTH, node_keys
from ppi_spark.pairs.quotes import QUOTABLE

DRAFTABLE = pa.schema([*QUOTABLE, KEYED_INTERACTIONS.field("mutation"), DOCUMENTS.field("doi")])

_MUTATED = ["sentence", "sentence_start", "a_start", "a_end", "b_start", "b_end", "mutation"]
_MUTANTS = pa.schema(
    [("row", pa.int64()), ("side", pa.string()), ("effect", pa.string()), ("positions", pa.list_(pa.int64()))]
)
_EDGES = pa.schema([("a_node", pa.int64()), ("b_node", pa.int64()), ("articles", pa.int32()), NEW])

_DRAFTS = f"""
    with stated as (
        select evidence.rowid as row, evidence.*, chosen.* exclude (a_node, b_node)
        from evidence
        join chosen using (a_node, b_node)
        left join works using (record_id)
        semi join claims on claims.a_node = evidence.a_node and claims.b_node = evidence.b_node
            and work_id = coalesce(work, record_id) and not withdrawn and not against
        where not negated
        -- What an article shows, or else what it cites, or else what it supposes.
        qualify rank() over (partition by edge, record_id order by speculated, coalesce(cited, false)) = 1
    ), by_method as (
        select *, unnest(if(len(methods) > 0, methods, [null])) as method from stated
    ), needed as (
        select *, sum(score::double) over (partition by edge, record_id, method, type, enzyme) as support
        from by_method
        qualify method is not null or count(method) over (partition by edge, record_id, type) = 0
    ), mutated as (
        select edge, record_id, method,
            list_sort(list(distinct struct_pack(side, effect, positions, mutation, sentence))) as mutants
        from (select distinct edge, record_id, method from needed)
        join stated using (edge, record_id)
        join mutants using (row)
        where coalesce(len(methods), 0) = 0 or list_contains(methods, method)
        group by all
    ), drafts as (
        select *,
            list_sort(list_distinct(list(figure) over draft)) as figures,
            list_sort(list_distinct(list(type) over draft)) as types,
            bool_or(verdict in ('accept', 'correct')) over draft as checked
        from needed
        window draft as (partition by edge, record_id, method)
        qualify row_number() over (draft order by support desc, figure is null, {STRENGTH}, evidence_id) = 1
    )
    select drafts.*, mutants, method_name
    from drafts
    left join mutated on (mutated.edge, mutated.record_id, mutated.method)
        is not distinct from (drafts.edge, drafts.record_id, drafts.method)
    left join method_names on method_names.id = drafts.method
    order by drafts.edge, drafts.record_id, drafts.method
"""
"""A sentence that names no method gives a row only if no other gives one for its type of interaction.

A row takes the type and the enzyme that its sentences support most, so one stray sentence does not decide.
"""


def drafts_of(edges: Iterable[pa.Table], claims: "engine.Connection") -> Iterator[pa.Table]:
    """The best DRAFTABLE row of each draft, in the order of the edges.

    It comes with `method`, `method_name`, its edge's `articles` and `new`, and what all of the draft's
    sentences say: `figures`, `types`, `mutants`, and whether a curator has `checked` one.
    """
    chosen = pa.concat_tables([_EDGES.empty_table(), *map(_keys, edges)])
    claims.register("chosen", chosen.append_column("edge", pa.array(range(len(chosen)), pa.int64())))
    names = {"id": list(terms()), "method_name": [term.name for term in terms().values()]}
    claims.register("method_names", pa.table(names))
    mutated = claims.sql(f"select rowid, {', '.join(_MUTATED)} from evidence where mutation is not null")
    mutants = [
        {"row": pair["rowid"], **mutant._asdict()}
        for pairs in engine.tables_of(mutated)
        for pair in pairs.to_pylist()
        if (mutant := mutant_of(pair))
    ]
    claims.register("mutants", pa.Table.from_pylist(mutants, _MUTANTS))
    return engine.tables_of(claims.sql(_DRAFTS))


def _keys(edges: pa.Table) -> pa.Table:
    new = edges[NEW.name] if NEW.name in edges.column_names else pa.nulls(len(edges), NEW.type)
    return pa.table([node_keys(edges, "a"), node_keys(edges, "b"), edges["articles"], new], schema=_EDGES)
