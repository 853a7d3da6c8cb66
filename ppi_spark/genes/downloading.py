"""Fetches the files of some species, and keeps each only if it reads as what it should be."""

import tempfile
from collections.abc import Mapping, Sequence

from ppi_spark.download import Downloader, public_url
from ppi_spark.errors import DownloadError, InputError
from ppi_spark.formats.documents import Tally
from ppi_spark.genes.files import read_as
from ppi_spark.genes.sources import GeneSource, SiteName
from ppi_spark.storage import Location


def download_sources(
    sources: Sequence[GeneSource],
    urls: Mapping[SiteName, str],
    folder: Location,
    overwrite: bool,
    retries: int,
    tally: Tally,
) -> None:
    """A site that fails does not keep the others' files from being fetched."""
    failures = []
    with Downloader(retries) as downloader, tempfile.TemporaryDirectory(prefix="ppi-spark-") as scratch:
        for source in sources:
            file, url = folder / source.name, urls[source.site].rstrip("/") + source.path
            if file.exists() and not overwrite:
                tally["files that were there already; --overwrite renews them"] += 1
                continue
            # No site gives a checksum, so a file is read through before it replaces anything.
            fetched = Location.parse(scratch) / source.name
            try:
                downloader.save(url, fetched)
                tally[f"{source.kind} in {source.name}"] = len(read_as(source.kind, fetched))
            except DownloadError as error:
                failures.append(str(error))
            except InputError:
                failures.append(f"{public_url(url)}: what the server sent is not a whole gene file")
            else:
                file.write_bytes(fetched.read_bytes())
    if failures:
        raise DownloadError(f"{'; '.join(failures)}. Any other files are kept: run this again for the rest")
