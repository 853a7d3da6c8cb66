"""Entities from raw text, beside python-crfsuite with ordinary Python features; then the other heads."""

from functools import partial

import numpy as np

from benchmarks import crfsuite
from benchmarks.harness import Bench
from ppi_spark.formats.batching import text_batches
from ppi_spark.formats.documents import Tally, document_text
from ppi_spark.formats.reading import read_documents
from ppi_spark.storage import Location
from ppi_spark.tagging.parser import Parser
from ppi_spark.tagging.tagger import Tagger
from ppi_spark.text.tokens import tokenise_documents

PEER = "python-crfsuite"
PEER_ARTICLES = 500


def run(bench: Bench) -> None:
    articles = read_documents([Location.parse(bench.data / "triage" / "bc3_act" / "dev.jsonl.gz")], Tally())
    tagger, parser, batches = Tagger.load(), Parser.load(), list(text_batches(articles))

    def tag(*heads: str) -> None:
        for batch in batches:
            tagged = tagger.tag(tokenise_documents(batch))
            for head in heads:
                getattr(tagged, head)

    # Both sides are counted in our tokens, so the ratio is that of the text that they get through.
    count = sum(len(tokenise_documents(batch)) for batch in batches)
    sample, peer = articles[:PEER_ARTICLES], crfsuite.trained(bench)
    texts = document_text(sample).to_pylist()
    theirs = len(tokenise_documents(sample)) / bench.seconds(
        lambda: [crfsuite.tags(peer, text) for text in texts], 3
    )
    ours = count / bench.seconds(partial(tag, "entities"), 5)
    bench.report("Tag entities from raw text", ours, "tokens/s", PEER, theirs)
    for what, heads in {
        "Tokens and sentences": (),
        "Tag partners from raw text": ("partners",),
        "Tag entities and parts of speech from raw text": ("entities", "pos"),
    }.items():
        bench.report(what, count / bench.seconds(partial(tag, *heads), 3), "tokens/s")

    tagged = tagger.tag(tokenise_documents(batches[0]))
    sentences, genes = np.arange(len(tagged.tokens.sentence_offsets) - 1), tagged.genes
    parse = partial(parser.parse, tagged.tokens, tagged.pos, sentences, genes.first, genes.stop)
    bench.report("Parse tagged sentences", len(tagged.tokens) / bench.seconds(parse, 3), "tokens/s")
