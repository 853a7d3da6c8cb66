"""Finds the new files of a mirror, in a folder or on a server, and gets them ready to ingest."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from ppi_spark.download import Downloader, NotFoundError, is_url, public_url
from ppi_spark.errors import DownloadError, InputError, PpiSparkError
from ppi_spark.formats.documents import Tally
from ppi_spark.progress import track
from ppi_spark.storage import Location
from ppi_spark.store import sources
from ppi_spark.store.manifest import BASELINE, UPDATE, Manifest
from ppi_spark.store.sources import Offer, Plan

WAITING = "files left for the next run: no .md5 yet"
DOWNLOADED = "files downloaded"

# NLM lists `<a href="NAME">NAME</a>  2026-01-29 14:48  19M`. Other servers may give no time.
_LINK = re.compile(
    r"""href=["'](?:[^"']*/)?([\w.]+)["'](?:(?:(?!href=).)*?(\d[\w-]{5,12} \d\d:\d\d))?""", re.IGNORECASE
)
_INDEX = re.compile(r"index of|directory listing|<pre", re.IGNORECASE)


@dataclass(frozen=True)
class Mirror:
    """A folder, an S3 prefix or an HTTP address, laid out like NLM's."""

    address: str
    connections: int = 2
    retries: int = 5
    timeout: float = 60.0

    @property
    def is_server(self) -> bool:
        return is_url(self.address)

    def __str__(self) -> str:
        return public_url(self.address) if self.is_server else Location.parse(self.address).uri

    def new_files(self, root: Location, manifest: Manifest, tally: Tally) -> Plan:
        """What to ingest tonight. A server's files are first downloaded into the store."""
        if not self.is_server:
            offers = sources.find_offers(Location.parse(self.address))
            plan = sources.plan(manifest, offers, tally)
            return _until_checksum(plan, tally) if any(offer.has_checksum for offer in offers) else plan
        with Downloader(self.retries, timeout=self.timeout) as downloader:
            offers, trouble = self._listing(downloader, manifest)
            plan = sources.plan(manifest, offers, tally, partial(_published_md5, downloader))
            plan = self._download(_until_checksum(plan, tally), root, downloader, tally)
            return replace(plan, trouble=trouble)

    def files_named(self, root: Location, names: set[str]) -> list[Offer]:
        """Those of these files that the mirror still has, ready to read."""
        if not self.is_server:
            return sources.named(sources.find_offers(Location.parse(self.address)), names)
        with Downloader(self.retries, timeout=self.timeout) as downloader:
            wanted = Plan(sources.named(self._listing(downloader, Manifest())[0], names))
            return self._download(wanted, root, downloader, Tally()).offers

    def _listing(self, downloader: Downloader, manifest: Manifest) -> tuple[list[Offer], str | None]:
        """The server's files, and what is wrong with its folder of updates."""
        base = self.address.rstrip("/")
        baseline, updates = (_Folder.at(downloader, f"{base}/{name}") for name in (BASELINE, UPDATE))
        if not (offers := baseline.offers + updates.offers or _Folder.at(downloader, base).offers):
            raise DownloadError(f"{self} lists no MEDLINE files, in {BASELINE}/, {UPDATE}/ or itself")
        # For a while after a new baseline, the folder of updates is empty.
        is_new_year = bool(manifest.year) and all(offer.source.year != manifest.year for offer in offers)
        if updates.offers or not baseline.offers or is_new_year:
            return offers, None
        fault = updates.fault or (manifest.has_updates and "lists no files, though it used to")
        return (
            offers,
            f"{str(self).rstrip('/')}/{UPDATE}/ {fault}, so no update can be seen" if fault else None,
        )

    def _download(self, plan: Plan, root: Location, downloader: Downloader, tally: Tally) -> Plan:
        ready: list[Offer] = []
        pool = ThreadPoolExecutor(self.connections)
        try:
            fetched = pool.map(partial(_fetch, downloader, root), plan.offers)
            for offer in track(fetched, "Downloading", len(plan.offers)):
                if offer is None:
                    tally[WAITING] += len(plan.offers) - len(ready)
                    return replace(
                        plan.cut(len(ready)), offers=ready, waiting=plan.offers[len(ready)].source.name
                    )
                ready.append(offer)
                tally[DOWNLOADED] += 1
        except PpiSparkError as error:
            return replace(plan, offers=ready, stop=error)
        finally:
            pool.shutdown(cancel_futures=True)
        return replace(plan, offers=ready)


def clear_downloads(root: Location, manifest: Manifest) -> None:
    """Delete the downloads that the store now holds."""
    stored = {segment.source.name for segment in manifest.all_segments}
    for file in (root / "downloads").list():
        if file.name.removesuffix(".md5") in stored:
            file.delete()


class _Folder(NamedTuple):
    """A server's list of a folder. `fault` says what it gave instead of one."""

    offers: list[Offer]
    fault: str | None = None

    @classmethod
    def at(cls, downloader: Downloader, folder: str) -> "_Folder":
        try:
            page = downloader.get(f"{folder}/").decode(errors="replace")
        except NotFoundError:
            return cls([], "answers 404")
        times = dict(_LINK.findall(page))
        found = [
            Offer(sources.describe(f"{folder}/{name}", time), f"{folder}/{name}", f"{name}.md5" in times)
            for name, time in times.items()
        ]
        offers = [offer for offer in found if offer.source.year]
        return cls(offers, None if offers or _INDEX.search(page) else "gives a page that is no list of files")


def _until_checksum(plan: Plan, tally: Tally) -> Plan:
    """A file is listed before its sum is, while it is still being written. That is a wait, not a failure."""
    ready = next((at for at, offer in enumerate(plan.offers) if not offer.has_checksum), None)
    if ready is None:
        return plan
    if any(offer.has_checksum for offer in plan.offers[ready:]):
        name = plan.offers[ready].source.name
        return plan.cut(ready, InputError(f"{name} has no .md5, so it and later files were not applied"))
    tally[WAITING] += len(plan.offers) - ready
    return replace(plan.cut(ready), waiting=plan.offers[ready].source.name)


def _published_md5(downloader: Downloader, offer: Offer) -> str | None:
    try:
        return sources.parse_md5(downloader.get(f"{offer.uri}.md5"), f"{public_url(offer.uri)}.md5")
    except NotFoundError:
        return None


def _fetch(downloader: Downloader, root: Location, offer: Offer) -> Offer | None:
    """The offer as a file in the store, or None if its sum is listed and not yet there."""
    if not (md5 := _published_md5(downloader, offer)):
        return None
    file = root / f"downloads/{offer.source.name}"
    local = replace(offer, uri=file.uri)
    # The sum is saved last, so it also marks a download that an earlier run finished.
    sum_file = Location(f"{file}.md5")
    if not (file.exists() and sum_file.exists() and local.published_md5() == md5):
        downloader.save(offer.uri, file, md5)
        sum_file.write_bytes(md5.encode())
    return replace(local, size=file.info().size)
