"""The network of some articles or of a store, and its files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import DOCUMENTS
from ppi_spark.formats.interactions import NETWORK, NEW
from ppi_spark.formats.output.graphml import graphml_bytes
from ppi_spark.formats.output.mitab import mitab_bytes
from ppi_spark.formats.writing import TABLE_SUFFIXES, output_suffix, write_pieces, write_tables
from ppi_spark.pairs.drafts import DRAFTABLE, drafts_of
from ppi_spark.pairs.known import KnownPairs
from ppi_spark.pairs.network import as_human, claims_of, edges_in, network_of, node_keys
from ppi_spark.pairs.quotes import QUOTABLE, Quoted, sentences_of
from ppi_spark.pipeline.pair_search import PairSearch
from ppi_spark.pipeline.team_pairs import team_pairs
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.schemas import STORED_INTERACTIONS
from ppi_spark.store.snapshot import Snapshot

_NOVELTY = {
    True: "new pairs",
    False: "pairs that are curated already",
    None: "pairs that may be curated: `new` is empty",
}


@dataclass(frozen=True)
class Network:
    """Edges come best first, a few thousand at a time. With files of known pairs, they have `new`."""

    search: PairSearch
    known_files: list[Location]
    min_articles: int = 1
    orthologues: bool = False
    hedged: bool = False
    """Whether a pair is an edge even if every sentence only asks or supposes."""
    accepted: bool = False
    """Of a store, only the pairs that curators have accepted or corrected."""
    known: KnownPairs | None = None
    """The pairs of `known_files`, where they are loaded already."""

    @property
    def schema(self) -> pa.Schema:
        return NETWORK.append(NEW) if self.known_files else NETWORK

    def of_documents(self, documents: pa.Table) -> Iterator[pa.Table]:
        return self.of_pairs([self.pairs_in(documents)])

    def pairs_in(self, documents: pa.Table) -> pa.Table:
        """With the DOI, which is all that a publisher's full text may have."""
        return self.search.in_documents(documents, STORED_INTERACTIONS.append(DOCUMENTS.field("doi")))

    def of_store(self, snapshot: Snapshot, runner: Runner) -> Iterator[pa.Table]:
        return self.of_pairs(self.stored_pairs(snapshot, runner))

    def stored_pairs(self, snapshot: Snapshot, runner: Runner) -> Iterator[pa.Table]:
        """The evidence of which every network of a store is made."""
        models = self.search.models
        # Beside --known, gene files may be there only to map the curated ids.
        for_known = bool(
            self.known_files and snapshot.manifest.settings.genes and not models.given.pair_model
        )
        if not (self.search.question or for_known or models.extracts_as_stored):
            raise InputError(
                f"the pairs of {snapshot.root} came from other gene files or models; leave out --genes, "
                f"--taxon and --model, or first give them to `ppi-spark extract --store {snapshot.root}`"
            )
        return team_pairs(self.search.in_store(snapshot, runner), self.search, snapshot, self.accepted)

    def of_pairs(self, pairs: Iterable[pa.Table]) -> Iterator[pa.Table]:
        known = self._known  # A bad file should stop the run before the long work.
        return (self._finished(edges, known) for edges in network_of(self._merged(pairs), self.search.tally))

    def quoted(self, pairs: Iterable[pa.Table], most_edges: int, most_sentences: int) -> Quoted:
        """The best edges with their sentences, from one reading of the pairs."""
        known, best, total = self._known, [], 0
        with claims_of(self._merged(pairs), QUOTABLE, self.search.tally) as claims:
            for found in edges_in(claims):
                edges = self._finished(found, known)
                best += [edges[: most_edges - total]] if total < most_edges else []
                total += len(edges)
            edges = joined(best, self.schema)
            return Quoted(edges, sentences_of(edges, claims, most_sentences), total)

    def write(self, pairs: Iterable[pa.Table], out: Location | None) -> int:
        """Returns the number of edges. MITAB has a row for each article, pair and method."""
        if network_suffix(out) != ".mitab":
            return write_network(self.of_pairs(pairs), self.schema, out)
        known, sizes = self._known, list[int]()
        with claims_of(self._merged(pairs), DRAFTABLE, self.search.tally) as claims:
            edges = _counted((self._finished(found, known) for found in edges_in(claims)), sizes)
            write_pieces(mitab_bytes(drafts_of(edges, claims), bool(known)), out)
        return sum(sizes)

    def _merged(self, pairs: Iterable[pa.Table]) -> Iterable[pa.Table]:
        if not self.orthologues:
            return pairs
        if not len(human := self.search.models.genes.orthologues):
            raise InputError(
                "--orthologues needs the file of orthologues in --genes; `download-genes` gets it"
            )
        return (as_human(table, human) for table in pairs)

    @cached_property
    def _known(self) -> KnownPairs | None:
        if self.known or not self.known_files:
            return self.known
        return KnownPairs.load(self.known_files, self.search.models.genes, self.search.tally)

    def _finished(self, edges: pa.Table, known: KnownPairs | None) -> pa.Table:
        tally, enough = self.search.tally, edges["articles"].to_numpy() >= self.min_articles
        tally["gene pairs left out: too few articles"] += int(np.sum(~enough))
        stated = ~edges["speculated"].to_numpy() | self.hedged
        tally["gene pairs left out: only asked or supposed (see --hedged)"] += int(np.sum(enough & ~stated))
        edges = edges.filter(enough & stated)
        if known:
            edges = edges.append_column(NEW, known.is_new(edges))
            for count in edges[NEW.name].value_counts().to_pylist():
                tally[_NOVELTY[count["values"]]] += count["counts"]
        return edges


def network_suffix(out: Location | None) -> str:
    if out and out.name.lower().removesuffix(".gz").endswith(".mitab.txt"):
        return ".mitab"
    return output_suffix(out, (*TABLE_SUFFIXES, ".json", ".mitab", ".graphml", ".html"))


def write_network(network: Iterable[pa.Table], schema: pa.Schema, out: Location | None) -> int:
    """Returns the number of edges."""
    sizes: list[int] = []

    if network_suffix(out) == ".graphml":
        write_pieces(graphml_bytes(_counted(network, sizes), schema, node_keys), out)
    else:
        write_tables(_counted(network, sizes), schema, out)
    return sum(sizes)


def _counted(network: Iterable[pa.Table], sizes: list[int]) -> Iterator[pa.Table]:
    for edges in network:
        sizes.append(len(edges))
        yield edges
