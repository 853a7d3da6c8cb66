"""Matching as templates multiply, with the tagging that comes before it left out."""

import numpy as np

import ppi_spark
from benchmarks.harness import FILE_RECORDS, Bench
from ppi_spark.triage.families.keybt import propose_templates
from ppi_spark.triage.families.templates import TemplateMatcher
from ppi_spark.triage.training.examples import Corpus


def run(bench: Bench) -> None:
    mirror = bench.mirror_of(min(bench.records, FILE_RECORDS))
    documents = ppi_spark.read(mirror / "baseline")
    positives = np.loadtxt(mirror / "positives.txt", np.int64)
    skeletons = Corpus(documents).tagged.skeletons
    candidates = propose_templates(skeletons, np.isin(documents["record_id"], positives)).candidates
    np.random.default_rng(bench.seed).shuffle(candidates)
    many, few = TemplateMatcher(candidates), TemplateMatcher(candidates[: len(candidates) // 10])
    ours, theirs = (bench.seconds(lambda own=own: own.count(skeletons), repeats=5) for own in (many, few))
    what = f"matching {len(many):,} templates in {len(documents):,} records"
    bench.report(what, 1000 * ours, "ms", f"{len(few):,} templates", 1000 * theirs)
