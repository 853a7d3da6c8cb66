"""The tables of protein pairs and of networks. Offsets count characters and exclude the end."""

from hashlib import blake2b

import pyarrow as pa
import pyarrow.compute as pc

TYPES = {
    "binding": ("MI:0915", "physical association"),
    "modification": ("MI:0414", "enzymatic reaction"),
    "cleavage": ("MI:0570", "protein cleavage"),
    "adp-ribosylation": ("MI:0557", "adp ribosylation reaction"),
} | {
    name: (f"MI:{number:04}", f"{name} reaction")
    for name, number in {
        "phosphorylation": 217,
        "dephosphorylation": 203,
        "ubiquitination": 220,
        "deubiquitination": 204,
        "sumoylation": 566,
        "desumoylation": 568,
        "neddylation": 567,
        "deneddylation": 569,
        "acetylation": 192,
        "deacetylation": 197,
        "methylation": 213,
        "demethylation": 871,
        "palmitoylation": 216,
        "depalmitoylation": 202,
        "myristoylation": 214,
        "farnesylation": 206,
        "geranylgeranylation": 209,
        "glycosylation": 559,
        "deglycosylation": 558,
        "hydroxylation": 210,
    }.items()
}
"""The values of the column `type`, each with its id and name in PSI-MI."""

PARTNER = pa.schema(
    [
        ("name", pa.string()),
        ("gene_id", pa.int64()),
        ("symbol", pa.string()),
        ("taxon", pa.int32()),
        ("kind", pa.string()),
        ("uniprot", pa.string()),
        ("famplex", pa.string()),
    ]
)
"""Who a partner is. Each column stands in a table twice, after `a_` and after `b_`."""

IDENTIFICATION = pa.schema([*PARTNER, ("id_confidence", pa.float32()), ("species_assumed", pa.bool_())])
"""The same, with how sure that is for one mention."""

_MENTION = pa.schema([("text", pa.string()), ("start", pa.int32()), ("end", pa.int32()), *IDENTIFICATION])


def for_both(partner: pa.Schema) -> list[pa.Field]:
    return [field.with_name(f"{side}_{field.name}") for side in "ab" for field in partner]


_PAIR = [
    ("sentence", pa.string()),
    ("sentence_start", pa.int32()),
    ("sentence_end", pa.int32()),
    *for_both(_MENTION),
    ("score", pa.float32()),
    ("interacts", pa.bool_()),
    ("type", pa.string()),
    ("enzyme", pa.string()),
    ("interaction_word", pa.string()),
    ("negated", pa.bool_()),
    ("speculated", pa.bool_()),
    ("mutation", pa.string()),
]

SOURCE = pa.schema(
    [
        ("passage", pa.int32()),
        ("figure", pa.string()),
        ("cited", pa.bool_()),
        ("methods", pa.list_(pa.string())),
    ]
)
"""Where an article makes a claim, and on what grounds. In a `passage`, offsets count from its start."""

INTERACTIONS = pa.schema([("document", pa.int32()), *_PAIR, *SOURCE])
"""`document` is the article's row in the input, and `a` is the earlier of the two mentions."""

KEYED_INTERACTIONS = pa.schema(
    [
        ("pmid", pa.int64()),
        ("section", pa.string()),
        *_PAIR,
        ("record_id", pa.int64()),
        ("evidence_id", pa.string()),
        *SOURCE,
    ]
)
"""Pairs as they are stored and shown."""

CORPUS_INTERACTIONS = pa.schema([("pair_id", pa.string()), ("pmid", pa.int64()), *_PAIR])
"""Pairs of a pair corpus. As in the corpus, offsets count from the start of the sentence."""

NETWORK = pa.schema(
    [
        *for_both(PARTNER),
        ("score", pa.float64()),
        ("articles", pa.int32()),
        ("articles_hedged", pa.int32()),
        ("articles_against", pa.int32()),
        ("types", pa.list_(pa.string())),
        ("first_year", pa.int16()),
        ("last_year", pa.int16()),
        ("pmid", pa.int64()),
        ("sentence", pa.string()),
        ("sentence_score", pa.float64()),
        ("interaction_word", pa.string()),
        ("speculated", pa.bool_()),
        ("cited", pa.bool_()),
        ("record_id", pa.int64()),
        ("pmids", pa.list_(pa.int64())),
        ("pmids_against", pa.list_(pa.int64())),
    ]
)
"""One row for each unordered pair of genes. `pmid` to `record_id` describe the best evidence."""

METHODS = pa.schema(
    [
        ("pmid", pa.int64()),
        ("method", pa.string()),
        ("name", pa.string()),
        ("section", pa.string()),
        ("sentence", pa.string()),
        ("passage", pa.int32()),
        ("record_id", pa.int64()),
    ]
)
"""One row for each article and detection method, with the sentence that shows it best."""

NEW = pa.field("new", pa.bool_())
"""Added by `--known`. Null where it cannot be told whether the pair is curated."""


def evidence_ids(pairs: pa.Table) -> pa.Array:
    """A name for each row that is the same on every run and with every model, while its text stays."""
    names = "sentence", "sentence_start", "a_start", "b_start", "passage"
    parts = (pairs[name].cast(pa.string()) for name in names if name in pairs.column_names)
    places = pc.binary_join_element_wise(*parts, " ", null_handling="skip").cast(pa.binary())
    digests = (blake2b(place, digest_size=4).hexdigest() for place in places.to_pylist())
    ids = zip(pairs["record_id"].to_pylist(), digests, strict=True)
    return pa.array([f"{record_id}_{digest}" for record_id, digest in ids], pa.string())


def with_section(
    pairs: pa.Table, documents: pa.Table, of_passages: pa.ChunkedArray | None = None
) -> pa.Table:
    """INTERACTIONS and `section`: the title, the abstract, or for a pair of a passage that which is given."""
    in_title = pc.less(pairs["b_start"], pc.utf8_length(documents["title"]).take(pairs["document"]))
    section = pc.if_else(in_title, "title", "abstract")
    if of_passages is not None:
        section = pc.if_else(pairs["passage"].is_valid(), of_passages, section)
    return pairs.append_column("section", section)


def with_article_columns(pairs: pa.Table, documents: pa.Table, schema: pa.Schema) -> pa.Table:
    """INTERACTIONS as `schema`. A column that they lack comes from each pair's row of `documents`.

    Passages of a full text bring their own `section`. Otherwise it is the title or the abstract.
    """
    if "section" not in (*documents.column_names, *pairs.column_names):
        pairs = with_section(pairs, documents)
    if "evidence_id" in schema.names:
        keyed = pairs.append_column("record_id", documents["record_id"].take(pairs["document"]))
        pairs = pairs.append_column("evidence_id", evidence_ids(keyed))
    columns = [
        pairs[name] if name in pairs.column_names else documents[name].take(pairs["document"])
        for name in schema.names
    ]
    return pa.Table.from_arrays(columns, schema=schema)
