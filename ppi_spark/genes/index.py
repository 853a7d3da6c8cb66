"""Mentions of proteins, families and complexes, with their identifiers: what pairs are made of."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Integers
from ppi_spark.errors import InputError
from ppi_spark.formats.interactions import IDENTIFICATION
from ppi_spark.genes.candidates import find_candidates
from ppi_spark.genes.choice import FORMAT_VERSION, KIND, Options, choose_genes, list_options, log_odds
from ppi_spark.genes.context import Signs
from ppi_spark.genes.dictionary import GeneDictionary
from ppi_spark.genes.files import GeneData, find_gene_files, is_model
from ppi_spark.genes.found import FoundNames
from ppi_spark.genes.keys import cased_keys, name_keys, paired
from ppi_spark.genes.non_proteins import are_rna_names
from ppi_spark.genes.organism_words import NONE
from ppi_spark.genes.organisms import HUMAN, parse_taxon
from ppi_spark.genes.orthologues import family_members, human_orthologues
from ppi_spark.genes.species import Species, cased_as, organism_number
from ppi_spark.genes.spellings import best_of
from ppi_spark.genes.usage import Usage
from ppi_spark.genes.variants import match_names
from ppi_spark.model_folder import ModelFolder
from ppi_spark.storage import Location
from ppi_spark.tagging.labels import COMPLEX, FAMILY, OTHER, PARTNER_TYPES, PROTEIN

if TYPE_CHECKING:
    from ppi_spark.tagging.tagger import Tagged

MENTIONS = pa.schema(
    [
        ("document", pa.int32()),
        ("first_token", pa.int32()),
        ("end_token", pa.int32()),
        ("entity", pa.int32()),
        *IDENTIFICATION,
    ]
)
"""In the order of the text. Mentions of one thing in one text share an `entity` and a `name`."""

RNA = "RNA"
"""The `kind` of a microRNA or another non-coding RNA, which is no partner."""

# Part of the fingerprint: raise it when a change gives other ids, so that stores extract again.
_METHOD_VERSION = 5
# A species' file also has a few genes of its subspecies.
_LEAST_SHARE_OF_GENES = 0.01
# That of models which record none.
_THRESHOLD = 0.38
_KINDS = pa.array([*PARTNER_TYPES[:OTHER], RNA])


@dataclass(frozen=True)
class GeneIndex:
    dictionary: GeneDictionary
    taxon: int
    """Assumed where a text names no species."""
    choice: ModelFolder
    """The model that picks a gene."""
    orthologue_groups: pa.Table

    @classmethod
    def load(cls, files: Sequence[Location] = (), taxon: int | None = None) -> "GeneIndex":
        """Without files nothing gets an id, but the names that a text equates are still unified.

        Among the files may be a folder from `train genes`, which takes the place of the shipped model.
        """
        found = set(find_gene_files(files))
        folders = set(filter(is_model, found))
        if len(folders) > 1:
            raise InputError("--genes names more than one folder from `train genes`")
        choice = ModelFolder.load(KIND, FORMAT_VERSION, next(iter(folders), None))
        # A model of format 1 is only weights, with no counts of its own.
        counted = ModelFolder.load(KIND, FORMAT_VERSION) if choice.info["format_version"] == 1 else choice
        return cls.of(GeneData.read(found - folders), Usage.from_arrays(counted.arrays), choice, taxon)

    @classmethod
    def of(cls, data: GeneData, usage: Usage, choice: ModelFolder, taxon: int | None) -> "GeneIndex":
        if not len(data.genes) and (len(data.accessions) or len(data.orthologues)):
            raise InputError(
                "--genes has accessions or orthologues, but no gene_info or HGNC file to go with them"
            )
        dictionary = GeneDictionary.of(data, usage)
        return cls(dictionary, _default_taxon(dictionary, taxon), choice, data.orthologues)

    @cached_property
    def fingerprint(self) -> str:
        known = self.dictionary
        digest = hashlib.sha256(f"{_METHOD_VERSION} {self.taxon} {self.choice.fingerprint}".encode())
        texts = known.names, known.genes["uniprot"], known.families.famplex
        arrays = (
            known.genes["gene_id"].to_numpy(),
            known.taxon,
            known.coding,
            known.name_gene,
            known.name_kind,
        )
        for array in (*arrays, known.families.keys.keys, *(cased_keys(text.fill_null("")) for text in texts)):
            digest.update(array.tobytes())
        return digest.hexdigest()[:16]

    @cached_property
    def orthologues(self) -> pa.Table:
        """gene_id, then human_gene_id, human_symbol and human_uniprot, for the genes of other species."""
        return human_orthologues(self.orthologue_groups, self.dictionary)

    @cached_property
    def families(self) -> pa.Table:
        """famplex, kind and gene_id: a row for each gene in each family or complex."""
        return family_members(self.dictionary, self.orthologues)

    def family_named(self, name: str) -> str | None:
        """FamPlex's name for the family or complex that a name stands for."""
        (row,) = match_names(self.dictionary, pa.array([name])).family
        return self.dictionary.families.famplex[row].as_py() if row >= 0 else None

    def family_spellings(self, famplex: Collection[str]) -> list[str]:
        """Every name that stands for one of some families or complexes."""
        spellings = self.dictionary.families.spellings
        return (
            spellings["text"]
            .filter(pc.is_in(spellings["famplex"], pa.array(famplex, pa.string())))
            .to_pylist()
        )

    def mentions(
        self,
        tagged: "Tagged",
        mesh: pa.ChunkedArray | None = None,
        rna: bool = False,
        in_body: Flags | None = None,
    ) -> pa.Table:
        """The MENTIONS of a batch of texts. Their MeSH headings, if given, help to tell the species.

        Where the texts are whole articles, `in_body` marks the tokens that follow each abstract.
        """
        dictionary = self.dictionary
        found = FoundNames.of(tagged.tokens, tagged.partners, dictionary, in_body)
        tokens, _, names, groups, _ = found
        gene, assumed, probability = self._chosen(found, mesh, in_body)
        genes = dictionary.genes.select(["gene_id", "symbol", "taxon", "uniprot", "rna"])
        genes = genes.take(pa.array(gene, mask=gene == NONE))
        family = np.where(gene == NONE, found.family_rows(dictionary.families)[groups.of_mention], NONE)
        famplex = dictionary.families.famplex.take(pa.array(family, mask=family == NONE))
        is_rna = are_rna_names(tokens, names) | np.asarray(genes["rna"].fill_null(False))
        is_complex = np.append(dictionary.families.is_complex, False)[family]
        kind = np.select(
            [best_of(is_rna, groups.of_mention) > 0, gene != NONE, is_complex, family != NONE],
            [OTHER, PROTEIN, COMPLEX, FAMILY],
            found.tagged_kinds()[groups.of_mention],
        )
        is_known = (gene != NONE) | np.asarray(famplex.is_valid())
        name = pc.coalesce(genes["symbol"], famplex, names.text.take(groups.of_mention))
        text = tokens.text_of[names.first]
        columns = {
            "document": text,
            "first_token": names.first,
            "end_token": names.stop,
            # By name, so that the human and the mouse form of one protein are not a pair.
            "entity": paired(text, name_keys(name)),
            "name": name,
            **{column: genes[column] for column in ("gene_id", "symbol", "taxon")},
            "kind": _KINDS.take(kind),
            "uniprot": genes["uniprot"],
            "famplex": famplex,
            "id_confidence": pa.array(np.where(gene != NONE, probability, 1 - probability), mask=~is_known),
            "species_assumed": pa.array(assumed, mask=gene == NONE),
        }
        table = pa.table(columns).filter((kind != OTHER) | rna)
        _, first_mentions, entity = np.unique(table["entity"], return_index=True, return_inverse=True)
        return table.set_column(MENTIONS.get_field_index("entity"), "entity", [first_mentions[entity]]).cast(
            MENTIONS
        )

    def options(
        self, found: FoundNames, mesh: pa.ChunkedArray | None = None, in_body: Flags | None = None
    ) -> Options:
        """The genes among which `mentions` chooses."""
        tokens, _, names, groups, spellings = found
        dictionary, group = self.dictionary, groups.of_mention
        candidates = find_candidates(dictionary, tokens, names, groups, spellings)
        species = Species.of(tokens, mesh, found.spelt_into_symbols(), in_body)
        species = species.with_bodies(dictionary.has_organism)
        prefixed = spellings.prefixed(len(group))[group]
        settings = species.settings(
            names, group, prefixed, organism_number(self.taxon), dictionary.has_organism
        )
        return list_options(
            dictionary,
            candidates,
            group,
            settings,
            Signs.of(tokens, dictionary.usage, species.in_body),
            np.where(species.in_whole_article(names), NONE, cased_as(names)),
            self.taxon,
        )

    def _chosen(
        self, found: FoundNames, mesh: pa.ChunkedArray | None, in_body: Flags | None
    ) -> tuple[Integers, Flags, np.ndarray]:
        """For each mention: its gene or NONE, whether the species is assumed, and the best probability."""
        count = len(found.names.first)
        if not (count and len(self.dictionary.genes)):
            return np.full(count, NONE), np.zeros(count, bool), np.zeros(count)
        options = self.options(found, mesh, in_body)
        odds = log_odds(options.evidence, self.choice)
        option, probability = choose_genes(options, odds, self.choice.info.get("threshold", _THRESHOLD))
        return (
            np.append(options.gene, NONE)[option],
            np.append(options.is_assumed, False)[option],
            probability,
        )


def _default_taxon(dictionary: GeneDictionary, given: int | None) -> int:
    taxa, counts = np.unique(dictionary.taxon, return_counts=True)
    held = [parse_taxon(taxon) for taxon in taxa[counts >= _LEAST_SHARE_OF_GENES * counts.sum()]]
    taxon = parse_taxon(given) if given else held[0] if len(held) == 1 else HUMAN
    if held and taxon not in map(parse_taxon, taxa):
        listed = ", ".join(map(str, held))
        raise InputError(f"the gene files have no genes of taxon {taxon}; give --taxon one of {listed}")
    return taxon
