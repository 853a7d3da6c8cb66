"""The models and gene files of a run: those that the user names, or else those that the store remembers."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import resources
from typing import TYPE_CHECKING

from ppi_spark.errors import InputError
from ppi_spark.model_folder import INFO_FILE, ModelFolder, fingerprint_of
from ppi_spark.storage import Location
from ppi_spark.store.manifest import SHIPPED, Manifest, Settings
from ppi_spark.store.snapshot import Snapshot

# Each model is imported where it is loaded, so that a command waits only for what it needs.
if TYPE_CHECKING:
    from ppi_spark.genes.index import GeneIndex
    from ppi_spark.pairs.extractor import Extractor
    from ppi_spark.triage.scoring import Triage

NONE = "none"
"""In place of files: forget those that the store remembers."""

_INPUTS = "inputs/"
_FIRST_ENCODER = "62896e9974c1859a"
"""The fingerprint of the encoder that release 0.1.0 shipped."""


@dataclass(frozen=True)
class ModelOptions:
    """As the user typed them. None leaves a setting as the store has it."""

    model: str | None = None
    rerank: bool | None = None
    rerank_model: str | None = None
    pair_model: str | None = None
    genes: Sequence[str] | None = None
    taxon: int | None = None
    every_article: bool | None = None
    known: Sequence[str] | None = None


@dataclass(frozen=True)
class Models:
    """Without a store, what is not given is the shipped default."""

    given: ModelOptions = field(default_factory=ModelOptions)
    snapshot: Snapshot | None = None

    @cached_property
    def triage(self) -> "Triage":
        from ppi_spark.triage.scoring import Triage

        given, saved = self.given, self._saved
        rerank = bool(given.rerank_model or saved.encoder) if given.rerank is None else given.rerank
        encoder = (
            self._folder(given.rerank_model, saved.encoder, "rerank", "--rerank-model") if rerank else None
        )
        triage = Triage.load(self._folder(given.model, saved.model, "triage", "--model"), rerank, encoder)
        # Format 1 did not record a user's own encoder.
        scoring = self.snapshot and self.snapshot.manifest.scoring
        is_unnamed = saved.encoder == SHIPPED and rerank and not (given.rerank or given.rerank_model)
        first = fingerprint_of(f"{triage.fast.fingerprint} {_FIRST_ENCODER}".encode())
        if is_unnamed and scoring and scoring.fingerprint not in (triage.scorer.fingerprint, first):
            raise InputError(
                "the store was reranked by an encoder of your own; name it once with --rerank-model"
            )
        return triage

    @cached_property
    def genes(self) -> "GeneIndex":
        from ppi_spark.genes.index import GeneIndex

        return GeneIndex.load(self.gene_files, self._taxon)

    @cached_property
    def extractor(self) -> "Extractor":
        from ppi_spark.pairs.extractor import Extractor

        folder = self._folder(self.given.pair_model, self._saved.pair_model, "pairs", "--pair-model")
        return Extractor.load(folder, self.genes)

    @cached_property
    def gene_files(self) -> list[Location]:
        from ppi_spark.genes.files import find_gene_files

        if self.given.genes:
            return find_gene_files(name for name in self.given.genes if name != NONE)
        files = [self._location(path) for path in self._saved.genes]
        if missing := [file for file in files if not file.exists()]:
            raise InputError(f"the store's gene file {missing[0]} is gone; restore it, or give --genes")
        return files

    @cached_property
    def known_files(self) -> list[Location]:
        files = [Location.parse(name) for name in self.given.known or self._saved.known if name != NONE]
        if missing := [file for file in files if not file.exists()]:
            hint = "" if self.given.known else "; the store remembers it as --known, until `--known none`"
            raise InputError(f"{missing[0]}: no such file{hint}")
        return files

    @property
    def has_genes(self) -> bool:
        return any(name != NONE for name in self.given.genes or self._saved.genes)

    @property
    def every_article(self) -> bool:
        return self._saved.every_article if self.given.every_article is None else self.given.every_article

    @property
    def extracts_as_stored(self) -> bool:
        """Whether the options leave the store's pairs as they are. With none given, it loads no model."""
        used = self.snapshot and self.snapshot.manifest.extraction
        if not (used and (self.given.pair_model or self.given.genes or self.given.taxon)):
            return True
        return self.extractor.fingerprint in (
            used.extractor,
            Models(snapshot=self.snapshot).extractor.fingerprint,
        )

    def remember_triage(self, manifest: Manifest) -> Manifest:
        """The manifest with these settings, whose files are copied into the store."""
        fast, scorer = self.triage.fast, self.triage.scorer
        model, encoder = (
            self._keep_model(fast.folder),
            None if scorer is fast else self._keep_model(scorer.folder),
        )
        return replace(manifest, settings=replace(manifest.settings, model=model, encoder=encoder))

    def remember_extraction(self, manifest: Manifest) -> Manifest:
        settings = replace(
            manifest.settings,
            pair_model=self._keep_model(self.extractor.model.folder),
            genes=[self._keep_gene_file(file) for file in self.gene_files],
            taxon=self._taxon,
            every_article=self.every_article,
        )
        return replace(manifest, settings=settings)

    def remember_known(self, manifest: Manifest) -> Manifest:
        known = [file.uri for file in self.known_files]
        return replace(manifest, settings=replace(manifest.settings, known=known))

    @property
    def _saved(self) -> Settings:
        return self.snapshot.manifest.settings if self.snapshot else Settings()

    @property
    def _taxon(self) -> int | None:
        return self.given.taxon or self._saved.taxon

    def _location(self, path: str) -> Location:
        """A store of format 1 names files outside itself, until the next run copies them."""
        return self.snapshot.root / path if self.snapshot and path.startswith(_INPUTS) else Location(path)

    def _folder(self, given: str | None, saved: str | None, kind: str, option: str) -> Location | None:
        """None stands for the shipped model, which also makes up for a lost copy of itself."""
        if given or saved in (None, SHIPPED):
            return None if given in (None, SHIPPED) else Location.parse(given)
        folder = self._location(str(saved))
        if folder.name == fingerprint_of(
            (resources.files("ppi_spark") / "models" / kind / INFO_FILE).read_bytes()
        ):
            return None
        if not (folder / INFO_FILE).exists():
            raise InputError(f"the store's model {folder} is gone; restore it, or give {option}")
        return folder

    def _keep_model(self, model: ModelFolder) -> str:
        return self._keep(model.fingerprint, model.files)

    def _keep_gene_file(self, file: Location) -> str:
        if kept := next(
            (path for path in self._saved.genes if self.snapshot and self.snapshot.root / path == file), None
        ):
            return kept
        is_folder = file.is_folder()
        files = {one.name: one.read_bytes() for one in (file.list() if is_folder else [file])}
        folder = self._keep(hashlib.sha256(b"".join(files.values())).hexdigest()[:16], files)
        return folder if is_folder else f"{folder}/{file.name}"

    def _keep(self, name: str, files: Mapping[str, bytes]) -> str:
        """Write the files that the store's copy lacks, or has damaged."""
        for file_name, content in files.items():
            copy = self._location(f"{_INPUTS}{name}/{file_name}")
            with suppress(InputError):
                if copy.read_bytes() == content:
                    continue
            copy.write_bytes(content)
        return _INPUTS + name
