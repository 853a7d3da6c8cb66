"""The sentences behind a network's edges, for and against."""

from typing import NamedTuple

import pyarrow as pa

from ppi_spark import engine
from ppi_spark.formats.interactions import KEYED_INTERACTIONS
from ppi_spark.pairs.network import EVIDENCE, STRENGTH, node_keys

_PLACE = "evidence_id", "sentence_start", "a_end", "b_end", "enzyme", "section", "figure", "cited", "methods"
QUOTABLE = pa.schema(
    [
        *EVIDENCE,
        *(KEYED_INTERACTIONS.field(name) for name in _PLACE if name not in EVIDENCE.names),
        ("pair_key", pa.string()),
        ("verdict", pa.string()),
        ("unreported", pa.bool_()),
    ]
)
"""The last three are null unless the curators' decisions or a watch have added them to the pairs."""

_SENTENCES = f"""
    with standing as (
        select edge, evidence.*, count(*) over (partition by edge) as sentences,
            case when negated then 'denied' when speculated then 'hedged' when cited then 'cited' else 'shown'
            end as stance
        from evidence
        join chosen using (a_node, b_node)
        left join works using (record_id)
        semi join claims on claims.a_node = evidence.a_node and claims.b_node = evidence.b_node
            and work_id = coalesce(work, record_id) and not withdrawn
    ), ranked as (
        select *, row_number() over (partition by edge, stance order by unreported desc, {STRENGTH}) as turn
        from standing
    )
    from ranked
    qualify turn = 1 or row_number() over (order by unreported desc, turn, edge, stance) <= $most
    order by edge, list_position(['shown', 'cited', 'hedged', 'denied'], stance), turn
"""


class Quoted(NamedTuple):
    """The best `edges` of a network of `total`, and their `sentences_of`."""

    edges: pa.Table
    sentences: pa.Table
    total: int


def sentences_of(edges: pa.Table, claims: "engine.Connection", most: int) -> pa.Table:
    """QUOTABLE rows with their `stance`, their `edge` (its row), and the number of that edge's `sentences`.

    Past `most` sentences, the edges that have the most lose their weakest. Each keeps one of every stance.
    """
    nodes = {f"{side}_node": node_keys(edges, side) for side in "ab"}
    claims.register("chosen", pa.table(nodes | {"edge": pa.array(range(len(edges)), pa.int32())}))
    return claims.sql(_SENTENCES, params={"most": most}).to_arrow_table()
