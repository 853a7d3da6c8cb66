"""The peer for tagging: python-crfsuite with ordinary Python features, trained on JNLPBA."""

import re

import pycrfsuite

from benchmarks.harness import Bench
from ppi_spark.formats.corpora.tagged_text import TaggedPassage, read_tagged_text
from ppi_spark.storage import Location

# Its speed depends on its features and labels, and hardly on how long it was trained.
ITERATIONS = 20

WORD = re.compile(r"\w+(?:[-.]\d\w*)*|\S")
SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z])")


def trained(bench: Bench) -> pycrfsuite.Tagger:
    model = bench.work / "jnlpba.crfsuite"
    if not model.exists():
        trainer = pycrfsuite.Trainer(params={"c2": 1.0, "max_iterations": ITERATIONS}, verbose=False)
        for passage in read_tagged_text(Location.parse(bench.data / "ner" / "jnlpba_train.iob.gz")).passages:
            words = list(WORD.finditer(passage.text))
            trainer.append(_features([word[0] for word in words]), [_iob(word, passage) for word in words])
        trainer.train(str(model))
    peer = pycrfsuite.Tagger()
    peer.open(str(model))
    return peer


def _iob(word: re.Match[str], passage: TaggedPassage) -> str:
    for start, end, label in passage.spans:
        if start <= word.start() < end:
            return f"{'B' if start == word.start() else 'I'}-{label}"
    return "O"


def tags(peer: pycrfsuite.Tagger, text: str) -> list[list[str]]:
    return [peer.tag(_features(WORD.findall(sentence))) for sentence in SENTENCE_END.split(text)]


def _features(words: list[str]) -> list[list[str]]:
    """The word, its shape and affixes, and the words and shapes around it."""
    lower = ["", "", *(word.lower() for word in words), "", ""]
    shapes = ["", "", *map(_shape, words), "", ""]
    return [
        [
            f"cased={word}",
            *(f"prefix{size}={word[:size]}" for size in (2, 3, 4)),
            *(f"suffix{size}={word[-size:]}" for size in (2, 3, 4)),
            *(f"word{offset}={lower[at + offset]}" for offset in range(-2, 3)),
            *(f"shape{offset}={shapes[at + offset]}" for offset in range(-1, 2)),
            f"before={lower[at - 1]} {lower[at]}",
            f"after={lower[at]} {lower[at + 1]}",
        ]
        for at, word in enumerate(words, 2)
    ]


def _shape(word: str) -> str:
    return re.sub(r"\d+", "0", re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", word)))
