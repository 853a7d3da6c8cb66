"""Decides which of the files that a user gives are new, and where they go in the store's order."""

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from ppi_spark.errors import InputError
from ppi_spark.formats.decoding import given_encoding
from ppi_spark.formats.documents import Tally
from ppi_spark.storage import FileInfo, Location
from ppi_spark.store.manifest import BASELINE, UPDATE, Manifest, Segment, SourceFile

ALREADY_STORED = "files already in the store"
OLD_BASELINE = "files skipped: they belong to an older baseline"

_NLM_NAME = re.compile(r"(?:pubmed|medline)(\d\d)n(\d{4})\.xml(?:\.gz)?", re.IGNORECASE)
_MD5 = re.compile(rb"\b[0-9a-fA-F]{32}\b")


@dataclass(frozen=True)
class Offer:
    """A file that may be ingested. Those found in a folder must follow on without a gap."""

    source: SourceFile
    uri: str
    has_checksum: bool
    from_folder: bool = True
    size: int = 0
    segment_name: str | None = None  # To make a damaged segment again: its name, less the piece's number

    @property
    def location(self) -> Location:
        return Location(self.uri)

    def published_md5(self) -> str | None:
        file = Location(f"{self.uri}.md5")
        return parse_md5(file.read_bytes(), file.uri) if self.has_checksum else None


@dataclass
class Plan:
    """The files to read, in order, and the reason if some after them must wait."""

    offers: list[Offer] = field(default_factory=list)
    stop: Exception | None = None
    touched: list[SourceFile] = field(default_factory=list)  # Stored files with a new stamp, and the same sum
    waiting: str | None = None  # The first file that has no .md5 yet
    trouble: str | None = None  # Why the server may have files that it does not show

    def cut(self, count: int, stop: Exception | None = None) -> "Plan":
        return replace(self, offers=self.offers[:count], stop=stop)


def describe(uri: str, stamp: str = "") -> SourceFile:
    """What a file's name and folder say of it."""
    *_, folder, name = uri.split("/")
    found = _NLM_NAME.fullmatch(name)
    if not found:
        return SourceFile(name, stamp=stamp)
    kind = folder.lower() if folder.lower() in (BASELINE, UPDATE) else None
    return SourceFile(name, 2000 + int(found[1]), int(found[2]), kind, stamp)


def parse_md5(content: bytes, name: str) -> str:
    """The sum in NLM's `MD5(file)= sum`, or in md5sum's `sum  file`."""
    found = _MD5.search(content)
    if not found:
        raise InputError(f"{name} holds no MD5 sum")
    return found[0].decode().lower()


def find_offers(location: Location) -> list[Offer]:
    """A file; or the NLM files under a folder; or, where it has none, all of its files."""
    if not location.exists():
        raise InputError(f"{location}: no such file or folder")
    if not location.is_folder():
        return [_offer(location, location.info(), Location(f"{location}.md5").exists(), from_folder=False)]
    files = location.listing(recursive=True)
    sums = {file.uri.removesuffix(".md5") for file in files if file.suffix == ".md5"}
    data = [file for file in files if _NLM_NAME.fullmatch(file.name)]
    data = data or [file for file in files if file.suffix != ".md5"]
    if not data:
        raise InputError(f"{location} holds no files")
    return [_offer(file, files[file], file.uri in sums) for file in data]


def named(offers: list[Offer], names: set[str]) -> list[Offer]:
    return [offer for offer in offers if offer.source.name in names]


def _offer(file: Location, info: FileInfo, has_checksum: bool, from_folder: bool = True) -> Offer:
    stamp = hashlib.blake2b(f"{file}:{info.size}:{info.mtime_ns}".encode(), digest_size=6).hexdigest()
    source = describe(file.uri, stamp)
    source = source if source.year else replace(source, encoding=given_encoding())
    return Offer(source, file.uri, has_checksum, from_folder, info.size)


def plan(
    manifest: Manifest,
    offers: list[Offer],
    tally: Tally,
    published_md5: Callable[[Offer], str | None] = Offer.published_md5,
) -> Plan:
    """The new files, up to the first gap. NLM's come in the order of their numbers, then the others."""
    stored = [segment.source for segment in manifest.all_segments]
    numbered = sorted((o for o in offers if o.source.year), key=lambda o: (o.source.year, o.source.number))
    years = _years_to_read(manifest, [*stored, *(offer.source for offer in numbered)])
    known = {_identity(source): source for source in stored}
    planned: dict[tuple[object, ...], Offer] = {}
    touched = []
    for offer in numbered + [offer for offer in offers if not offer.source.year]:
        source, had = offer.source, known.get(_identity(offer.source))
        if source.year and source.year not in years:
            if not offer.from_folder:
                raise InputError(
                    f"{offer.uri} belongs to the {source.year} baseline, and would mix with a newer one"
                )
            tally[OLD_BASELINE] += 1
        elif had and source.encoding not in (None, had.encoding):
            planned[_identity(source)] = offer
        elif had and source.stamp in ("", had.stamp):
            tally[ALREADY_STORED] += 1
        elif had and published_md5(offer) == had.md5:
            tally[ALREADY_STORED] += 1
            touched.append(replace(had, stamp=source.stamp))
        else:
            planned[_identity(source)] = offer
    return _up_to_gap(Plan(list(planned.values()), touched=touched), stored, numbered)


def _identity(source: SourceFile) -> tuple[object, ...]:
    return (source.year, source.number) if source.year else (source.name, source.stamp)


def _years_to_read(manifest: Manifest, sources: list[SourceFile]) -> set[int]:
    """The newest baseline, and also the one that the store shows until the newest is complete."""
    years = {source.year for source in sources if source.year}
    if not years:
        return set()
    newest = max(years)
    if is_complete(source for source in sources if source.year == newest):
        return {newest}
    return {newest, manifest.year or min(years)}


def is_complete(baseline: Iterable[SourceFile]) -> bool:
    """Whether a year's files run unbroken from the first up to an update file."""
    folders = {source.number: source.folder for source in baseline}
    number = 1
    while number in folders and folders[number] != UPDATE:
        number += 1
    return number > 1 and number in folders


def _up_to_gap(new: Plan, stored: list[SourceFile], offered: list[Offer]) -> Plan:
    present = {(source.year, source.number or 0) for source in [*stored, *(o.source for o in offered)]}
    for index, offer in enumerate(new.offers):
        year, number = offer.source.year, offer.source.number or 0
        if not (year and offer.from_folder) or (year, number - 1) in present:
            continue
        if earlier := [other for other_year, other in present if other_year == year and other < number]:
            missing = offer.source.name.replace(f"n{number:04}", f"n{max(earlier) + 1:04}")
            problem = f"{missing} is missing, so {offer.source.name} and the files after it were not applied"
            return new.cut(index, InputError(problem))
    return new


def restamped(segments: list[Segment], touched: list[SourceFile]) -> list[Segment]:
    """Note the new stamps, so that these files' sums are not asked for again."""
    sources = {_identity(source): source for source in touched}
    return [replace(s, source=sources.get(_identity(s.source), s.source)) for s in segments]


def place(segments: list[Segment], pieces: list[Segment]) -> list[Segment]:
    """Put one file's segments among the others: by its number, in place of an earlier copy, or else last."""
    source = pieces[0].source
    namesakes = [
        segment
        for segment in segments
        if (segment.source.number == source.number if source.year else segment.source.name == source.name)
    ]
    if namesakes and (earlier := namesakes[-1].source).md5 == source.md5:
        if source.encoding in (None, earlier.encoding):
            same = replace(source, encoding=earlier.encoding)
            return [replace(s, source=same) if s.source == earlier else s for s in segments]
        segments = [segment for segment in segments if segment.source != earlier]  # Its letters were misread.
    if source.number is None:
        return segments if any(s.name == pieces[0].name for s in segments) else segments + pieces
    if namesakes and namesakes[-1].listed == 1:
        # The earlier copy came with the first load, so its articles are in the backlog and are no news.
        pieces = [replace(piece, listed=1) for piece in pieces]
    later = (at for at, segment in enumerate(segments) if (segment.source.number or -1) >= source.number)
    at = next(later, len(segments))
    return segments[:at] + pieces + [s for s in segments[at:] if s.source.number != source.number]
