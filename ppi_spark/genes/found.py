"""The names in a batch of texts, and what can be told of them before any gets a gene."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Integers, among
from ppi_spark.genes.abbreviations import Definitions, at_first_use, find_definitions
from ppi_spark.genes.aliases import Groups, group_names
from ppi_spark.genes.dictionary import GeneDictionary
from ppi_spark.genes.families import SHORT_NAME, Families
from ppi_spark.genes.finding import find_names
from ppi_spark.genes.organism_words import NONE
from ppi_spark.genes.spans import Names
from ppi_spark.genes.spellings import Spellings
from ppi_spark.tagging.labels import OTHER, PROTEIN, Spans
from ppi_spark.text.tokens import Tokens


class FoundNames(NamedTuple):
    tokens: Tokens
    definitions: Definitions
    names: Names
    groups: Groups
    spellings: Spellings

    @classmethod
    def of(
        cls, tokens: Tokens, tagged: Spans, dictionary: GeneDictionary, in_body: Flags | None = None
    ) -> "FoundNames":
        definitions = find_definitions(tokens)
        if in_body is not None:
            definitions = at_first_use(tokens, definitions, tagged, in_body)
        names = find_names(tokens, tagged, definitions, dictionary)
        groups = group_names(tokens, names, definitions, dictionary)
        return cls(tokens, definitions, names, groups, Spellings.of(dictionary, names, groups))

    def tagged_kinds(self) -> Integers:
        """For each group, the kind that the tagger gives most of its mentions."""
        group, kind = self.groups.of_mention, self.names.kind
        return np.argmax([np.bincount(group, kind == one, len(group)) for one in range(OTHER)], axis=0)

    def family_rows(self, families: Families) -> Integers:
        """For each group, its row of `families`, or NONE."""
        spellings = self.spellings
        row = spellings.families()
        length = pc.utf8_length(spellings.forms).to_numpy()[spellings.form]
        is_defined = np.isin(spellings.group, spellings.group[spellings.is_long])
        # Short names have many meanings: E2 is a viral protein too, and TAP a way to purify one.
        is_short = length <= SHORT_NAME + is_defined
        is_doubtful = is_short & (self.tagged_kinds()[spellings.group] == PROTEIN)
        rows = np.flatnonzero((row >= 0) & ~is_doubtful)
        # A later row overwrites an earlier: FamPlex's names win, and among those the text's definition.
        rows = rows[np.argsort(np.asarray(families.famplex.is_valid())[row[rows]], kind="stable")]
        family = np.full(len(self.names.first), NONE)
        family[spellings.group[rows]] = row[rows]
        return family

    def spelt_into_symbols(self) -> Integers:
        """The first word of each protein's long form: "mouse" in "mouse double minute 2 (MDM2)"."""
        tokens, definitions = self.tokens, self.definitions
        rows = np.flatnonzero(among(definitions.short_first, self.names.first))
        initials = tokens.words.data[tokens.words.offsets[tokens.word[definitions.short_first[rows]]]]
        # A small letter is a prefix, and does tell the species: "mouse Smad3 (mSmad3)".
        return definitions.long_first[rows[initials < ord("a")]]
