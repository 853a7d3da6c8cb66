"""Reclaims space, with no lock, and with no harm to a reader or a writer that is running."""

import errno
import re
import time
from dataclasses import replace
from itertools import pairwise

from ppi_spark.formats.documents import Tally
from ppi_spark.storage import PARTIAL_PREFIX, Location
from ppi_spark.store.manifest import Manifest
from ppi_spark.store.schemas import STORED
from ppi_spark.store.store import Store

FILES = "files that nothing uses"
BYTES = "bytes in them"

# Only what the store itself writes: it may share its folder with the user's own files.
_FOLDERS = (*STORED, "superseded", "covered", "announced")
_FORMAT_1_FOLDERS = ("documents", "scores", "pairs", "models", "nights")
_DATA_FILE = re.compile(rf"data/(\d+)/(?:{'|'.join(_FOLDERS + _FORMAT_1_FOLDERS)})/")
_UNFINISHED = tuple(f"{folder}/{PARTIAL_PREFIX}" for folder in ("downloads", "manifests", "spare", "runs"))
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT)


def vacuum(store: Store, keep_hours: float, dry_run: bool, tally: Tally) -> None:
    """Delete what no commit of the last `keep_hours` uses. Decisions, lists and run records always stay.

    It first commits a new epoch. A run that started earlier then fails to commit, and one that starts
    later neither writes nor reuses a file of an earlier epoch, so no commit can name a deleted file.
    """
    root, latest = store.location, store.snapshot().manifest
    cutoff = time.time() - keep_hours * 3600
    listing = root.listing(recursive=True, hidden=True)
    commits = [file for file in store.manifest_files() if file in listing and listing[file].size]
    # A reader may hold a commit until the next one is older than the cutoff.
    expired = [file for file, after in pairwise(commits) if listing[after].mtime.timestamp() <= cutoff]
    used = _named_in(latest.to_json()).union(
        *(_named_in(file.read_bytes()) for file in commits[len(expired) :])
    )
    unused = [
        file
        for file, info in listing.items()
        if info.mtime.timestamp() <= cutoff
        and _is_garbage(file.uri.removeprefix(f"{root}/"), used, latest.epoch)
    ]
    tally.update({FILES: len(unused + expired), BYTES: sum(listing[file].size for file in unused + expired)})
    if dry_run or not (unused or expired):
        return
    unused.sort(key=lambda file: listing[file].size)
    _start_epoch(store, latest, unused)
    for file in unused:
        file.delete()
    # Emptied and not deleted: a number that came free could be taken by a very slow run.
    for file in expired:
        file.write_bytes(b"")


def _start_epoch(store: Store, latest: Manifest, unused: list[Location]) -> None:
    """On a full disk, where no other run can commit either, it takes from `unused` until the commit fits."""
    while True:
        try:
            store.commit(replace(latest, epoch=latest.epoch + 1))
            return
        except OSError as error:
            if error.errno not in _NO_SPACE or not unused:
                raise
            unused.pop().delete()


def _named_in(manifest: bytes) -> set[str]:
    """The files and folders that a commit of any format names."""
    return {path.decode() for path in re.findall(rb'"(data/[^"]+)"', manifest)}


def _is_garbage(path: str, used: set[str], epoch: int) -> bool:
    if found := _DATA_FILE.match(path):
        names = {path, path.rpartition("/")[0], path.replace(".shortlist.", ".")}
        return int(found[1]) <= epoch and used.isdisjoint(names)
    return path.startswith(_UNFINISHED)
