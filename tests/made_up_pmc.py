"""Writes made-up full texts, in a folder laid out like PMC's bucket, and serves it on loopback."""

import gzip
import hashlib
import json
import shutil
import time
from contextlib import contextmanager
from datetime import date
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from made_up import RELEVANT, relevant
from services import http_server

INVENTORIES = "inventory-reports/pmc-oa-opendata/metadata"


def claim(a="MDM2", b="TP53"):
    return f"We found that {a} interacts with {b} by co-immunoprecipitation (Figure 1)."


def jats(text=None, pmid=None, pmc=None, doi=None, title=RELEVANT[0]):
    """An article with one paragraph of results and one of methods. With `text=""` it has no body."""
    ids = {"pmid": pmid, "pmcid": pmc and f"PMC{pmc}", "doi": doi}
    ids = "".join(
        f'<article-id pub-id-type="{kind}">{value}</article-id>' for kind, value in ids.items() if value
    )
    body = (
        f"<body><sec><title>Results</title><p>{text or claim()}</p></sec><sec><title>Methods</title>"
        "<p>Binding was measured by surface plasmon resonance.</p></sec></body>"
    )
    return (
        f'<article xmlns:xlink="http://www.w3.org/1999/xlink"><front><article-meta>{ids}<title-group>'
        f"<article-title>{title}</article-title></title-group><permissions>"
        '<license xlink:href="https://creativecommons.org/licenses/by/4.0/"/></permissions>'
        f"<abstract><p>{RELEVANT[1]}</p></abstract></article-meta></front>"
        f"{'' if text == '' else body}</article>"
    ).encode()


def with_ids(record, pmc=None, doi=None):
    ids = {"pmc": pmc and f"PMC{pmc}", "doi": doi}
    ids = "".join(f'<ArticleId IdType="{kind}">{value}</ArticleId>' for kind, value in ids.items() if value)
    return record.replace(
        "</PubmedArticle>", f"<PubmedData><ArticleIdList>{ids}</ArticleIdList></PubmedData></PubmedArticle>"
    )


def in_pmc(pmid, **more):
    """A relevant record whose PMC id has the number of its PMID."""
    return with_ids(relevant(pmid, **more), pmc=pmid)


class Pmc:
    """`faults` gives the status to answer with for each path that starts with a key of it."""

    def __init__(self, root):
        self.root, self.url = Path(root), ""
        self.root.mkdir(parents=True, exist_ok=True)
        self.requests, self.times, self.faults, self.lists = [], [], {}, True

    def put(self, number, text=None, version=1, xml=None, **facts):
        name, xml = f"PMC{number}.{version}", xml or jats(text, number, number)
        url = f"s3://pmc-oa-opendata/{name}/{name}.xml?md5={hashlib.md5(xml).hexdigest()}"
        plain = {"pmcid": f"PMC{number}", "version": version, "pmid": number, "license_code": "CC BY"}
        metadata = json.dumps(plain | {"is_retracted": False, "xml_url": url} | facts).encode()
        self.write(f"{name}/{name}.xml", xml)
        self.write(f"{name}/{name}.txt", b"The same as plain text.")
        for folder in (name, "metadata"):
            self.write(f"{folder}/{name}.json", metadata)

    def remove(self, number, version=1):
        shutil.rmtree(self.root / f"PMC{number}.{version}")
        (self.root / f"metadata/PMC{number}.{version}.json").unlink()

    def take_inventory(self, hour=1):
        files = sorted((self.root / "metadata").iterdir())
        rows = (
            f'"b","{hashlib.md5(f.read_bytes()).hexdigest()}","metadata/{f.name}","2026"\n' for f in files
        )
        self.write(
            key := f"{INVENTORIES}/data/{hour}.csv.gz", content := gzip.compress("".join(rows).encode())
        )
        manifest = {"fileSchema": "Bucket, ETag, Key, LastModifiedDate"}
        manifest["files"] = [{"key": key, "MD5checksum": hashlib.md5(content).hexdigest()}]
        self.write(f"{INVENTORIES}/{date.today()}T{hour:02}-00Z/manifest.json", json.dumps(manifest).encode())

    def write(self, key, content):
        (self.root / key).parent.mkdir(parents=True, exist_ok=True)
        (self.root / key).write_bytes(content)

    def downloads(self):
        """The names of the XML files that were asked for since the last call."""
        names = sorted(path.rpartition("/")[2] for path in self.requests if path.endswith(".xml"))
        self.requests.clear()
        return [name.removesuffix(".xml") for name in names]

    def answer(self, target):
        self.requests.append(target)
        self.times.append(time.monotonic())
        if status := next(
            (status for start, status in self.faults.items() if target.startswith(start)), None
        ):
            return status, b""
        url = urlsplit(target)
        if url.path == "/" and self.lists:
            prefix = parse_qs(url.query)["prefix"][0]
            folders = (path.relative_to(self.root) for path in self.root.glob(f"{prefix}*") if path.is_dir())
            found = "".join(
                f"<CommonPrefixes><Prefix>{name}/</Prefix></CommonPrefixes>" for name in sorted(folders)
            )
            return 200, f"<ListBucketResult><Prefix>{prefix}</Prefix>{found}</ListBucketResult>".encode()
        file = self.root / url.path.lstrip("/")
        return (200, file.read_bytes()) if file.is_file() else (404, b"")


@contextmanager
def serving(pmc):
    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self):
            status, body = pmc.answer(self.path)
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with http_server(Handler) as pmc.url:
        yield pmc
