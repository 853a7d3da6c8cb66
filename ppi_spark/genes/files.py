"""From what `--genes` names (a species, a folder or a file) to the tables in those files."""

import os
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined
from ppi_spark.formats.databases import famplex, gene_links
from ppi_spark.formats.databases.gene_files import GENES, gene_layout, read_genes
from ppi_spark.formats.databases.releases import Recognise, find_start
from ppi_spark.formats.decoding import preview
from ppi_spark.formats.opening import read_head
from ppi_spark.genes.sources import data_folder, downloaded_files, is_source_name
from ppi_spark.model_folder import INFO_FILE
from ppi_spark.storage import Location

IDS_HINT = "Partners are bare names. For ids, run `ppi-spark download-genes human` and add `--genes human`."

_READERS: dict[str, tuple[Callable[[Location], pa.Table], pa.Schema]] = {
    "genes": (read_genes, GENES),
    "accessions": (gene_links.read_accessions, gene_links.ACCESSIONS),
    "orthologues": (gene_links.read_orthologues, gene_links.ORTHOLOGUES),
    "groundings": (famplex.read_groundings, famplex.GROUNDINGS),
    "relations": (famplex.read_relations, famplex.RELATIONS),
}
_LAYOUTS: dict[str, Recognise] = {
    "genes": gene_layout,
    "orthologues": gene_links.orthologue_layout,
    "accessions": gene_links.accession_layout,
}


class GeneData(NamedTuple):
    """All the rows of each kind in some files."""

    genes: pa.Table
    accessions: pa.Table
    orthologues: pa.Table
    groundings: pa.Table
    relations: pa.Table

    @classmethod
    def read(cls, files: Iterable[Location]) -> "GeneData":
        # The reader of genes also knows spreadsheets, and says what --genes takes if it fails.
        kinds = {file: _kind_of(file) or "genes" for file in sorted(set(files))}
        tables = {
            kind: joined((read(file) for file in kinds if kinds[file] == kind), schema)
            for kind, (read, schema) in _READERS.items()
        }
        return cls(**tables)


def find_gene_files(given: Iterable["str | os.PathLike[str] | Location"]) -> list[Location]:
    """The files of each species, folder or file. A folder from `train genes` stays a folder."""
    files = []
    for one in given:
        location = Location.parse(one)
        is_name = isinstance(one, str) and is_source_name(one)
        if location.is_folder() and not is_model(location):
            found = [file for file in location.list(recursive=True) if _is_gene_file(file)]
            if not (found or is_name):
                raise InputError(f"{location}: holds no gene file; `ppi-spark download-genes` fetches them")
        else:
            found = [location] if location.exists() or not is_name else []
        files += found or downloaded_files(str(one), data_folder())
    return list(dict.fromkeys(files))


def read_as(kind: str, file: Location) -> pa.Table:
    """The rows of a file that must hold some of one of GeneData's kinds."""
    if not len(table := _READERS[kind][0](file)):
        raise InputError(f"{file}: holds no {kind}")
    return table


def gene_tables(files: Iterable[Location]) -> list[Location]:
    """Those of some files that list genes."""
    return [file for file in files if _kind_of(file) in ("genes", None)]


def is_model(location: Location) -> bool:
    return location.is_folder() and (location / INFO_FILE).exists()


def _is_gene_file(file: Location) -> bool:
    """A file that is named as a gene table counts even if damaged, so that it is not silently missed."""
    name = file.name.lower()
    is_named_so = ("gene_info" in name or "hgnc" in name) and file.suffix != ".md5"
    return is_named_so or _kind_of(file) is not None


def _kind_of(file: Location) -> str | None:
    head = read_head(file)
    text = preview(head)
    # A spreadsheet may have saved the table again, with commas or semicolons.
    titles = re.split("[,;]", text.partition("\n")[0])
    for kind, layout in _LAYOUTS.items():
        if find_start(head, layout) or layout(titles):
            return kind
    return (
        "relations"
        if famplex.RELATION_LINE.search(text)
        else "groundings"
        if famplex.GROUNDING_LINE.search(text)
        else None
    )
