"""A stand-in on loopback for the XML interface that S3 and Google Cloud Storage share, with their faults."""

import re
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import escape, unescape
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, unquote, urlsplit

from services import http_server

CHANGED = {"listed": "2026-03-04T05:06:07.890Z", "header": "Wed, 04 Mar 2026 05:06:07 GMT"}


@dataclass
class Bucket:
    objects: dict[str, tuple[bytes, dict]] = field(default_factory=dict)
    ignores_conditions: bool = False
    faults: list[tuple[str, int, bool]] = field(default_factory=list)
    """In turn: a method, the status that its next request gets, and whether that request takes effect."""
    region: str = ""
    requests: list[tuple[str, dict]] = field(default_factory=list)
    url: str = ""

    def answer(self, method, path, headers, body):
        self.requests.append((method, headers))
        address = urlsplit(path)
        key = unquote(address.path).partition("/")[2].partition("/")[2]
        if self.faults and self.faults[0][0] == method:
            _, status, takes_effect = self.faults.pop(0)
            if takes_effect:
                self.put(key, headers, body)
            return status, {}, b""
        if method == "PUT":
            return self.put(key, headers, body), {"ETag": '"1"'}, b"<CopyObjectResult/>"
        if method == "POST":
            return self.delete_many(re.findall("<Key>(.*?)</Key>", body.decode()))
        if not key:
            return self.list(**dict(parse_qsl(address.query)))
        if key not in self.objects:
            return 404, {}, b""
        if method == "DELETE":
            del self.objects[key]
            return 204, {}, b""
        return self.get(key, headers.get("range"))

    def put(self, key, headers, body):
        if_absent = headers.get("if-none-match") == "*" or headers.get("x-goog-if-generation-match") == "0"
        if if_absent and key in self.objects and not self.ignores_conditions:
            return 412
        if source := headers.get("x-amz-copy-source") or headers.get("x-goog-copy-source"):
            body = self.objects[unquote(source).partition("/")[2]][0]
        self.objects[key] = body, {name: value for name, value in headers.items() if "-meta-" in name}
        return 200

    def get(self, key, wanted):
        body, metadata = self.objects[key]
        headers = {**metadata, "ETag": '"1"', "Last-Modified": CHANGED["header"]}
        if not wanted:
            return 200, headers, body
        first, last = map(int, re.findall(r"\d+", wanted))
        return 206, headers | {"Content-Range": f"bytes {first}-{last}/{len(body)}"}, body[first : last + 1]

    def list(self, prefix="", delimiter=None, **others):
        entries = "".join(
            f"<Contents><Key>{escape(key)}</Key><Size>{len(body)}</Size>"
            f"<LastModified>{CHANGED['listed']}</LastModified></Contents>"
            for key, (body, _) in sorted(self.objects.items())
            if key.startswith(prefix) and not (delimiter and "/" in key.removeprefix(prefix))
        )
        headers = {"x-amz-bucket-region": self.region} if self.region else {}
        return 200, headers, f"<ListBucketResult>{entries}</ListBucketResult>".encode()

    def delete_many(self, keys):
        for key in keys:
            self.objects.pop(unescape(key), None)
        entries = "".join(f"<Deleted><Key>{key}</Key></Deleted>" for key in keys)
        return 200, {}, f"<DeleteResult>{entries}</DeleteResult>".encode()


@contextmanager
def serving(bucket, tls=None):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            sent = {name.lower(): value for name, value in self.headers.items()}
            content = self.rfile.read(int(sent.get("content-length", 0)))
            status, headers, body = bucket.answer(self.command, self.path, sent, content)
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = respond

        def log_message(self, *arguments):
            pass

    with http_server(Handler, tls) as bucket.url:
        yield bucket
