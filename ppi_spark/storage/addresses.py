"""Turns the path or URI that a user typed into the one spelling that we use, or refuses it."""

import os
import re
from urllib.parse import unquote

from ppi_spark.errors import InputError

CLOUD_SCHEMES = ("s3", "gs", "abfss")

_SYNONYMS = {"s3a": "s3", "gcs": "gs", "abfs": "abfss"}
# A scheme has two letters or more, unlike a Windows drive. A mistyped URI must not become a folder's name.
_URI = re.compile(
    r"\s*(?P<scheme>[a-z][a-z\d+.-]+(?=:[/\\])|(?:s3a?|gs|gcs|abfss?|dbfs|hdfs|file)(?=:|//)):?(?P<rest>.*)",
    re.IGNORECASE | re.DOTALL,
)
_WINDOWS_PATH = re.compile(r"[a-z]:[/\\]|\\\\", re.IGNORECASE)
_FILE_URI = re.compile(r"(?://(?:localhost)?(?=/)|(?=/[^/]))(?:/(?=[a-z]:/))?(?P<path>.*)", re.IGNORECASE)
_BUCKET = re.compile(r"//[\w.-]+(/|$)")
_CONTAINER = re.compile(r"//[\w-]+(@[\w.-]+)?(/|$)")
_SUPPORTED = "give a path, or a URI that starts with s3://, gs:// or abfss://"


def canonical(text: str) -> str:
    """An absolute path with forward slashes, or a bucket's URI. No message repeats what may be a secret."""
    found = _URI.fullmatch(text)
    if not found:
        return _absolute(text)
    scheme, rest = found["scheme"].lower(), found["rest"]
    scheme = _SYNONYMS.get(scheme, scheme)
    if scheme == "file":
        return _absolute(_path_of_file_uri(rest))
    if scheme not in CLOUD_SCHEMES:
        mounted = "; on Databricks, give the path under /Volumes or /dbfs" if scheme == "dbfs" else ""
        raise InputError(f"{scheme}: locations are not supported; {_SUPPORTED}{mounted}")
    if not re.match(r"//[^/]", rest) or f"{found['scheme']}:" not in text:
        raise InputError(f"a location in {scheme} must start with {scheme}:// and then the bucket's name")
    if "?" in rest or not (_CONTAINER if scheme == "abfss" else _BUCKET).match(rest):
        raise InputError(
            f"{scheme}:// takes only a bucket and a path; the keys and the server's address come from "
            "the environment, as in AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL"
        )
    return f"{scheme}://" + "/".join(part for part in rest.split("/") if part)


def _path_of_file_uri(rest: str) -> str:
    found = _FILE_URI.fullmatch(rest)
    if not found:
        raise InputError("a file: URI must name a whole path on this machine, as in file:///data/store")
    return unquote(found["path"])


def _absolute(path: str) -> str:
    if _WINDOWS_PATH.match(path) and os.sep == "/":
        raise InputError(f"{path} is a Windows path, and this machine does not run Windows")
    if "://" in path and not _WINDOWS_PATH.match(path):
        raise InputError(f"a location with :// in the middle is not supported; {_SUPPORTED}")
    # Not Path.resolve(): a symbolic link keeps its own name.
    return os.path.abspath(os.path.expanduser(path)).replace(os.sep, "/")  # noqa: PTH100, PTH111
