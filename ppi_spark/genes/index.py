"""Mentions of proteins, families and complexes, with their identifiers: what pairs are made of."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Integers, among
from ppi_spark.errors import InputError
from ppi_spark.genes.abbreviations import Definitions, find_definitions
from ppi_spark.genes.aliases import Groups, group_names
from ppi_spark.genes.candidates import Spellings, best_of, find_candidates
from ppi_spark.genes.choice import FORMAT_VERSION, KIND, Options, choose_genes, list_options, log_odds
from ppi_spark.genes.context import Signs
from ppi_spark.genes.dictionary import GeneDictionary
from ppi_spark.genes.families import SHORT_NAME, Families
from ppi_spark.genes.files import GeneData, find_gene_files, is_model
from ppi_spark.genes.finding import find_names
from ppi_spark.genes.keys import cased_keys, name_keys, paired
from ppi_spark.genes.non_proteins import are_rna_names
from ppi_spark.genes.organisms import HUMAN, parse_taxon
from ppi_spark.genes.orthologues import family_members, human_orthologues
from ppi_spark.genes.spans import Names
from ppi_spark.genes.species import NONE, Species, cased_as, organism_number
from ppi_spark.genes.usage import Usage
from ppi_spark.genes.variants import match_names
from ppi_spark.model_folder import ModelFolder
from ppi_spark.storage import Location
from ppi_spark.tagging.labels import COMPLEX, FAMILY, OTHER, PARTNER_TYPES, PROTEIN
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

RNA = "RNA"
"""The `kind` of a microRNA or another non-coding RNA, which is no partner."""

# Part of the fingerprint: raise it when a change gives other ids, so that stores extract again.
_METHOD_VERSION = 4
# A species' file also has a few genes of its subspecies.
_LEAST_SHARE_OF_GENES = 0.01
# That of models which record none.
_THRESHOLD = 0.38
_KINDS = pa.array([*PARTNER_TYPES[:OTHER], RNA])


class Found(NamedTuple):
    """The names in a batch of texts, before any gets an id."""

    tokens: Tokens
    definitions: Definitions
    names: Names
    groups: Groups
    spellings: Spellings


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
        # A model that is only weights has no counts of its own.
        counted = ModelFolder.load(KIND, FORMAT_VERSION) if "weights" in choice.info else choice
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

    def mentions(self, tagged: "Tagged", mesh: pa.ChunkedArray | None = None, rna: bool = False) -> pa.Table:
        """The MENTIONS of a batch of texts. Their MeSH headings, if given, help to tell the species."""
        found, dictionary = self.find(tagged), self.dictionary
        tokens, _, names, groups, _ = found
        gene, assumed, probability = self._chosen(found, mesh)
        genes = dictionary.genes.select(["gene_id", "symbol", "taxon", "uniprot", "rna"])
        genes = genes.take(pa.array(gene, mask=gene == NONE))
        family = np.where(gene == NONE, _families(found, dictionary.families)[groups.of_mention], NONE)
        famplex = dictionary.families.famplex.take(pa.array(family, mask=family == NONE))
        is_rna = are_rna_names(tokens, names) | np.asarray(genes["rna"].fill_null(False))
        is_complex = np.append(dictionary.families.is_complex, False)[family]
        kind = np.select(
            [best_of(is_rna, groups.of_mention) > 0, gene != NONE, is_complex, family != NONE],
            [OTHER, PROTEIN, COMPLEX, FAMILY],
            _tagged_kinds(found)[groups.of_mention],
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

    def find(self, tagged: "Tagged") -> Found:
        tokens, dictionary = tagged.tokens, self.dictionary
        definitions = find_definitions(tokens)
        names = find_names(tokens, tagged.partners, definitions, dictionary)
        groups = group_names(tokens, names, definitions, dictionary)
        return Found(tokens, definitions, names, groups, Spellings.of(dictionary, names, groups))

    def options(self, found: Found, mesh: pa.ChunkedArray | None = None) -> Options:
        """The genes among which `mentions` chooses."""
        tokens, _, names, groups, spellings = found
        dictionary, group = self.dictionary, groups.of_mention
        candidates = find_candidates(dictionary, tokens, names, groups, spellings)
        species = Species.of(tokens, mesh, _spelt_into_symbols(found))
        prefixed = spellings.prefixed(len(group))[group]
        settings = species.settings(
            names, group, prefixed, organism_number(self.taxon), dictionary.has_organism
        )
        return list_options(
            dictionary,
            candidates,
            group,
            settings,
            Signs.of(tokens, dictionary.usage),
            cased_as(names),
            self.taxon,
        )

    def _chosen(self, found: Found, mesh: pa.ChunkedArray | None) -> tuple[Integers, Flags, np.ndarray]:
        """For each mention: its gene or NONE, whether the species is assumed, and the best probability."""
        count = len(found.names.first)
        if not (count and len(self.dictionary.genes)):
            return np.full(count, NONE), np.zeros(count, bool), np.zeros(count)
        options = self.options(found, mesh)
        odds = log_odds(options.evidence, self.choice)
        option, probability = choose_genes(options, odds, self.choice.info.get("threshold", _THRESHOLD))
        return (
            np.append(options.gene, NONE)[option],
            np.append(options.is_assumed, False)[option],
            probability,
        )


def _tagged_kinds(found: Found) -> Integers:
    """For each group, the kind that the tagger gives most of its mentions."""
    group, kind = found.groups.of_mention, found.names.kind
    return np.argmax([np.bincount(group, kind == one, len(group)) for one in range(OTHER)], axis=0)


def _families(found: Found, families: Families) -> Integers:
    """For each group, its row of `families`, or NONE."""
    spellings = found.spellings
    row = spellings.matches.family[spellings.form]
    length = pc.utf8_length(spellings.forms).to_numpy()[spellings.form]
    is_defined = np.isin(spellings.group, spellings.group[spellings.is_long])
    # Short names have many meanings: E2 is a viral protein too, and TAP a way to purify one.
    is_short = length <= SHORT_NAME + is_defined
    is_doubtful = is_short & (_tagged_kinds(found)[spellings.group] == PROTEIN)
    rows = np.flatnonzero((row >= 0) & ~is_doubtful)
    # A later row overwrites an earlier: FamPlex's names win, and among those the text's definition.
    rows = rows[np.argsort(np.asarray(families.famplex.is_valid())[row[rows]], kind="stable")]
    family = np.full(len(found.names.first), NONE)
    family[spellings.group[rows]] = row[rows]
    return family


def _spelt_into_symbols(found: Found) -> Integers:
    """The first words of the long forms of proteins' symbols: "mouse" in "mouse double minute 2 (MDM2)"."""
    tokens, definitions = found.tokens, found.definitions
    rows = np.flatnonzero(among(definitions.short_first, found.names.first))
    initials = tokens.words.data[tokens.words.offsets[tokens.word[definitions.short_first[rows]]]]
    # A small letter is a prefix, and does tell the species: "mouse Smad3 (mSmad3)".
    return definitions.long_first[rows[initials < ord("a")]]


def _default_taxon(dictionary: GeneDictionary, given: int | None) -> int:
    taxa, counts = np.unique(dictionary.taxon, return_counts=True)
    held = [parse_taxon(taxon) for taxon in taxa[counts >= _LEAST_SHARE_OF_GENES * counts.sum()]]
    taxon = parse_taxon(given) if given else held[0] if len(held) == 1 else HUMAN
    if held and taxon not in map(parse_taxon, taxa):
        listed = ", ".join(map(str, held))
        raise InputError(f"the gene files have no genes of taxon {taxon}; give --taxon one of {listed}")
    return taxon
