"""A stand-in for NCBI's E-utilities on loopback, with PubMed's cap on the length of a result."""

import datetime
import json
import re
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl

from services import http_server


@dataclass
class PubMed:
    """Every search matches every record, but for its days of entry and its range of PMIDs."""

    records: dict[int, str]
    entered: dict[int, datetime.date] = field(default_factory=dict)
    cap: int = 9999
    faults: dict[int, tuple[int, str]] = field(default_factory=dict)
    """By the number of a request, from 0: the status and the body to give in place of its answer."""
    left_out: Counter = field(default_factory=Counter)
    """How many more replies leave out each PMID."""
    files: dict[str, bytes] = field(default_factory=dict)
    """What a GET of each path gives."""
    requests: list[dict] = field(default_factory=list)
    url: str = ""

    def answer(self, path, request):
        self.requests.append({"path": path, **request})
        if fault := self.faults.get(len(self.requests) - 1):
            return fault
        if path == "/efetch.fcgi":
            asked = [int(pmid) for pmid in request["id"].split(",")]
            found = [self.records.get(pmid, "") for pmid in asked if not self.left_out[pmid]]
            self.left_out -= Counter(asked)
            return 200, f'<?xml version="1.0" ?>\n<PubmedArticleSet>{"".join(found)}</PubmedArticleSet>'
        pmids = sorted(self.records, reverse=True)
        if "mindate" in request:
            pmids = [
                p for p in pmids if request["mindate"] <= f"{self.entered[p]:%Y/%m/%d}" <= request["maxdate"]
            ]
        if bounds := re.search(r"(\d+):(\d+)\[uid\]", request["term"]):
            pmids = [pmid for pmid in pmids if int(bounds[1]) <= pmid <= int(bounds[2])]
        result = {"count": str(len(pmids)), "idlist": [str(pmid) for pmid in pmids[: self.cap]]}
        result["warninglist"] = {"quotedphrasesnotfound": re.findall('"Unheard[^"]*"', request["term"])}
        return 200, json.dumps({"esearchresult": result})


@contextmanager
def serving(pubmed):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            status, body = pubmed.answer(self.path, request)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

        def do_GET(self):
            self.send_response(200 if self.path in pubmed.files else 404)
            self.end_headers()
            self.wfile.write(pubmed.files.get(self.path, b""))

        def log_message(self, *arguments):
            pass

    with http_server(Handler) as pubmed.url:
        yield pubmed
