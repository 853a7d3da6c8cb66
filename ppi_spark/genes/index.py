"""Gene mentions with their identifiers: what pairs are made of."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Integers
from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined
from ppi_spark.formats.databases.gene_files import GENES, read_genes
from ppi_spark.genes.abbreviations import find_definitions
from ppi_spark.genes.aliases import Groups, group_names
from ppi_spark.genes.candidates import find_candidates
from ppi_spark.genes.choice import FORMAT_VERSION, KIND, Options, choose_genes, list_options
from ppi_spark.genes.dictionary import GeneDictionary
from ppi_spark.genes.finding import find_names
from ppi_spark.genes.keys import cased_keys, name_keys, paired
from ppi_spark.genes.organisms import HUMAN, parse_taxon
from ppi_spark.genes.spans import Names
from ppi_spark.genes.species import NONE, Species, organism_number
from ppi_spark.model_folder import INFO_FILE, ModelFolder
from ppi_spark.storage import Location
from ppi_spark.text.tokens import Tokens

if TYPE_CHECKING:
    from ppi_spark.tagging.tagger import Tagged

MENTIONS = pa.schema(
    [
        ("document", pa.int32()),
        ("first_token", pa.int32()),
        ("end_token", pa.int32()),
        ("entity", pa.int32()),
        ("name", pa.string()),
        ("gene_id", pa.int64()),
        ("symbol", pa.string()),
        ("taxon", pa.int32()),
        ("kind", pa.string()),
        ("uniprot", pa.string()),
        ("famplex", pa.string()),
        ("id_confidence", pa.float32()),
        ("species_assumed", pa.bool_()),
    ]
)
"""In the order of the text. Mentions of one thing in one text share an `entity` and a `name`."""

# Part of the fingerprint: raise it when a change gives other ids, so that stores extract again.
_METHOD_VERSION = 3
# A species' file also has a few genes of its subspecies.
_LEAST_SHARE_OF_GENES = 0.01


@dataclass(frozen=True)
class GeneIndex:
    dictionary: GeneDictionary
    taxon: int
    """Assumed where a text names no species."""
    choice: ModelFolder
    """The weights that pick a gene."""

    @classmethod
    def load(cls, files: Sequence[Location] = (), taxon: int | None = None) -> "GeneIndex":
        """Without files nothing gets an id, but the names that a text equates are still unified.

        Among the files may be a folder from `train genes`, which takes the place of the shipped weights.
        """
        folders = {file for file in files if file.is_folder() and (file / INFO_FILE).exists()}
        if len(folders) > 1:
            raise InputError("--genes names more than one folder from `train genes`")
        choice = ModelFolder.load(KIND, FORMAT_VERSION, next(iter(folders), None))
        dictionary = GeneDictionary.of(joined(map(read_genes, sorted({*files} - folders)), GENES))
        return cls(dictionary, _default_taxon(dictionary, taxon), choice)

    @cached_property
    def fingerprint(self) -> str:
        known = self.dictionary
        digest = hashlib.sha256(f"{_METHOD_VERSION} {self.taxon} {self.choice.fingerprint}".encode())
        ids, names = known.genes["gene_id"].to_numpy(), cased_keys(known.names)
        for array in (ids, known.taxon, known.coding, names, known.name_gene, known.name_kind):
            digest.update(array.tobytes())
        return digest.hexdigest()[:16]

    def mentions(self, tagged: "Tagged", mesh: pa.ChunkedArray | None = None) -> pa.Table:
        """The MENTIONS of a batch of texts. Their MeSH headings, if given, help to tell the species."""
        tokens = tagged.tokens
        names, groups = self._names(tagged)
        gene: Integers = np.full(len(names.first), NONE)
        if len(self.dictionary.genes):
            gene = choose_genes(self._options(tokens, names, groups, mesh), self.choice.info["weights"])
        genes = self.dictionary.genes.select(["gene_id", "symbol", "taxon"])
        genes = genes.take(pa.array(gene, mask=gene == NONE))
        name = pc.coalesce(genes["symbol"], names.text.take(groups.of_mention))
        text = tokens.text_of[names.first]
        # By name, so that the human and the mouse form of one protein are not a pair.
        identity = paired(text, name_keys(name))
        _, first_mentions, entity = np.unique(identity, return_index=True, return_inverse=True)
        columns = [text, names.first, names.stop, first_mentions[entity], name, *genes.columns]
        columns += [pa.repeat("protein", len(text)), *[pa.nulls(len(text))] * 4]
        return pa.table(columns, names=MENTIONS.names).cast(MENTIONS)

    def options(self, tagged: "Tagged") -> Options:
        """What `mentions` chooses among, for training."""
        return self._options(tagged.tokens, *self._names(tagged), None)

    def _names(self, tagged: "Tagged") -> tuple[Names, Groups]:
        definitions = find_definitions(tagged.tokens)
        names = find_names(tagged.tokens, tagged.genes, definitions, self.dictionary)
        return names, group_names(tagged.tokens, names, definitions)

    def _options(self, tokens: Tokens, names: Names, groups: Groups, mesh: pa.ChunkedArray | None) -> Options:
        dictionary, group = self.dictionary, groups.of_mention
        candidates = find_candidates(dictionary, names.text, tokens.text_of[names.first], groups)
        species = Species.of(tokens, mesh)
        settings = species.settings(
            names, group, candidates.prefixed[group], organism_number(self.taxon), dictionary.has_organism
        )
        return list_options(dictionary, candidates, group, settings, self.taxon)


def _default_taxon(dictionary: GeneDictionary, given: int | None) -> int:
    taxa, counts = np.unique(dictionary.taxon, return_counts=True)
    held = [parse_taxon(taxon) for taxon in taxa[counts >= _LEAST_SHARE_OF_GENES * counts.sum()]]
    taxon = parse_taxon(given) if given else held[0] if len(held) == 1 else HUMAN
    if held and taxon not in map(parse_taxon, taxa):
        listed = ", ".join(map(str, held))
        raise InputError(f"the gene files have no genes of taxon {taxon}; give --taxon one of {listed}")
    return taxon
