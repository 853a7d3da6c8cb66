"""Every feature, as its users call it. A name in braces is an attribute of `Inputs`."""

from dataclasses import dataclass, replace

from benchmarks.peers import Peers

FILE_SHARE = 0.1
"""Of the large mirror's records, the share in a large file of articles."""
RELEVANT_SHARE = 1 / 60

TIMED_APART = {
    "serve": "python -m benchmarks.serving STORE",
    "prepare": "NUMBA_CACHE_DIR=$(mktemp -d) ppi-spark prepare",
}
"""One never ends by itself, and the other has work only once."""


@dataclass(frozen=True)
class Feature:
    name: str
    command: str
    """It also runs by spark-submit, if `jobs/` has a script for it."""
    api: str = ""
    """Python, with `ppi_spark` as `p`."""
    on_spark: str = ""
    """A call of the API on the Spark DataFrame `frame`."""
    peer: str = ""
    floor: str = ""
    """These two name attributes of `Peers`."""
    share: float = 1
    """Of the large mirror's records. 0 is for work that has no rate: it does not grow with them."""

    def __post_init__(self) -> None:
        assert all(hasattr(Peers, name) for name in (self.peer, self.floor) if name), self.name


def _on_files(name: str, command: str, call: str, peer: str, file: str = "{articles}") -> Feature:
    """`call` has `%s` where the articles go."""
    articles = f"p.read('{file}')"
    return Feature(
        name,
        f"{command} {file} --out {{out}}.parquet",
        f"p.write({call % articles}, '{{out}}.parquet')",
        (call % "frame") if file == "{articles}" else "",
        peer,
        "parquet",
        FILE_SHARE if file == "{articles}" else RELEVANT_SHARE,
    )


def _export(table: str, suffix: str) -> Feature:
    return Feature(
        f"`export {table}` to .{suffix}",
        f"export {table} --store {{store}} --out {{out}}.{suffix}",
        f"p.write(p.open_store('{{store}}').{table}(), '{{out}}.{suffix}')",
        floor="parquet",
    )


_XML = {"peer": "pubmed_parser", "floor": "gunzip"}
_FEATURES = "features --store {ingested} --positives {positives} --out {out}"
_WITH_GENES = "p.load_extractor(genes='{genes}')"

PIPELINE = [
    Feature("First `nightly`", "nightly {mirror} --store {out}", **_XML),
    Feature("First `nightly --genes`", "nightly {mirror} --store {out} --genes {genes}", **_XML),
    Feature("`ingest`", "ingest {mirror} --store {out}", **_XML),
    Feature("`score --store`", "score --store {ingested}", peer="mllib", floor="parquet"),
    Feature("`extract --store`", "extract --store {scored}", floor="parquet"),
    Feature("`features`, strings", f"{_FEATURES} --families strings", peer="vectorizer", floor="parquet"),
    Feature("`features`, every family", _FEATURES, peer="vectorizer", floor="parquet", share=0.3),
]
FILES = [
    Feature(
        "`score` on XML",
        "score {mirror}/baseline --out {out}.parquet",
        "p.write(p.score(p.read('{mirror}/baseline')), '{out}.parquet')",
        share=FILE_SHARE,
        **_XML,
    ),
    _on_files("`score`", "score", "p.score(%s)", "mllib"),
    replace(_on_files("`score --rerank`", "score --rerank", "p.score(%s, rerank=True)", ""), share=0.01),
    _on_files("`tag`", "tag", "p.tag(%s)", "crfsuite"),
    _on_files("`tag --genes`", "tag --genes {genes}", "p.tag(%s, genes='{genes}')", "crfsuite"),
    _on_files("`methods`", "methods", "p.find_methods(%s)", ""),
    _on_files("`extract`", "extract", "p.extract(%s)", ""),
    _on_files("`extract`, all relevant", "extract", "p.extract(%s)", "pubmed_parser", "{relevant}"),
    _on_files(
        "`extract --genes`, all relevant",
        "extract --genes {genes}",
        f"p.extract(%s, {_WITH_GENES})",
        "pubmed_parser",
        "{relevant}",
    ),
    Feature(
        "`export network` from a file",
        "export network {articles} --genes {genes} --out {out}.parquet",
        floor="parquet",
        share=FILE_SHARE,
    ),
]
STORE = [
    _export("documents", "parquet"),
    _export("articles", "parquet"),
    _export("articles", "csv"),
    _export("articles", "jsonl"),
    *(replace(_export(table, "csv"), share=0) for table in ("interactions", "methods", "passages")),
    Feature("`export articles` to parts", "export articles --store {store} --out {out}", floor="parquet"),
    Feature("`export network`", "export network --store {store} --out {out}.parquet", floor="parquet"),
    Feature(
        "`export network --partners-of` 5 hubs",
        "export network --store {store} --partners-of TP53,AKT1,EGFR,SRC,MYC --out {out}.parquet",
        "p.open_store('{store}').network(partners_of='TP53,AKT1,EGFR,SRC,MYC')",
        share=0,
    ),
    Feature(
        "The same with `--scan`",
        "export network --store {store} --partners-of TP53,AKT1,EGFR,SRC,MYC --scan --out {out}.parquet",
        floor="parquet",
    ),
    Feature(
        "`export network --partners-of` 5 hubs, as a page",
        "export network --store {store} --partners-of TP53,AKT1,EGFR,SRC,MYC --out {out}.html",
        share=0,
    ),
    Feature(
        "`watch` 5 hubs", "watch --store {store} --watch hubs=TP53,AKT1,EGFR,SRC,MYC --out {out}", share=0
    ),
    Feature(
        "`sql`, describing each column",
        "sql 'summarize articles' --store {store}",
        "p.open_store('{store}').sql('summarize articles')",
        floor="parquet",
    ),
    Feature(
        "`export articles --top 100`",
        "export articles --store {store} --top 100",
        "p.open_store('{store}').articles(top=100)",
        share=0,
    ),
    Feature("`status`", "status --store {store}", share=0),
    Feature("`vacuum`", "vacuum --store {store} --keep-hours 0", share=0),
]
DESK = [
    Feature("`queue` to a page", "queue --store {store} --backlog --out {out}.html", share=0),
    Feature("`decide`", "decide {decisions} --store {store} --curator A", share=0),
    Feature("`export decisions`", "export decisions --store {decided} --out {out}.csv", share=0),
    Feature("`recall`", "recall --store {decided}", share=0),
    Feature("`train decisions`", "train decisions --store {decided} --out {out}", share=0),
]
MODELS = [
    Feature(
        "`train triage`",
        "train triage {labelled} --out {out}",
        "t = p.read('{labelled}', labelled=True); p.TriageClassifier().fit(t, t['label']).save('{out}')",
        peer="sklearn_training",
        share=0.02,
    ),
    Feature("`train triage --features`", "train triage --features {features} --out {out}", share=FILE_SHARE),
    Feature(
        "`train triage --distributed`",
        "train triage --features {features} --distributed --out {out}",
        share=FILE_SHARE,
    ),
    Feature("`evaluate triage`", "evaluate triage {labelled} --out {out}", floor="parquet", share=FILE_SHARE),
    Feature("`train tagger`", "train tagger {entity_corpus} --out {out}", share=0),
    Feature("`evaluate tagger`", "evaluate tagger {entity_test}", share=0),
    Feature("`train parser`", "train parser {treebank} --out {out}", share=0),
    Feature("`train pairs`", "train pairs {pair_corpus} --out {out}", share=0),
    Feature("`evaluate pairs`", "evaluate pairs {pair_corpus}", share=0),
    Feature("`train genes`", "train genes {gene_corpus} --genes {genes} --out {out}", share=0),
    Feature("`evaluate genes`", "evaluate genes {gene_corpus} --genes {genes} --include-seen", share=0),
    Feature("`train rerank --reuse`", "train rerank {dev_set} --reuse shipped --out {out}", share=0),
]
DOWNLOADS = [
    Feature("`fetch`", "fetch any --eutils-url {eutils_url} --out {out}.xml.gz", share=0.01),
    Feature("`download-genes`", "download-genes hgnc --hgnc-url {hgnc_url} --out {out}", share=0),
]
GROUPS = {
    "pipeline": PIPELINE,
    "files": FILES,
    "store": STORE,
    "desk": DESK,
    "models": MODELS,
    "downloads": DOWNLOADS,
}
