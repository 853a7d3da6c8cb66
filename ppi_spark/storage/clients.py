"""One client for each bucket, set up from the standard settings of whichever process is running."""

import os
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

import botocore.session
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from obstore.auth.boto3 import Boto3CredentialProvider
from obstore.store import ObjectStore, from_url

from ppi_spark.errors import StorageError

# A large transfer may take long, but a silent server is given up on.
_TIMEOUTS = {"timeout": "1h", "read_timeout": "60s"}
_SERVERS = ("AZURE_STORAGE_ENDPOINT", "GOOGLE_BASE_URL")
# botocore renews a role's keys 15 minutes before they expire, so ask it more often than that.
_KEYS_KEPT = timedelta(minutes=10)


def client(bucket: str) -> ObjectStore:
    """The client of a URI such as `s3://name`. Never pickle it: it may hold a secret key."""
    settings = [item for item in os.environ.items() if item[0].startswith(("AWS_", "AZURE_", "GOOGLE_"))]
    return _client(bucket, frozenset(settings))


@cache
def _client(bucket: str, environment: frozenset[tuple[str, str]]) -> ObjectStore:
    """The environment is an argument so that a notebook which changes its keys gets a new client."""
    if bucket.startswith("s3://"):
        return from_url(bucket, **_aws_options(bucket.removeprefix("s3://")))
    is_plain = any(name in _SERVERS and value.startswith("http://") for name, value in environment)
    http: Any = {**_TIMEOUTS, "allow_http": is_plain}
    return from_url(bucket, client_options=http)


def _aws_options(bucket: str) -> dict[str, Any]:
    """obstore reads no AWS profile, so botocore finds the keys, server, region, certificates and retries."""
    session = botocore.session.get_session()
    try:
        has_keys = bool(session.get_credentials())
        found = session.create_client("s3", _region(session, bucket, has_keys)).meta
    except BotoCoreError as error:
        raise StorageError(f"s3://{bucket}: {' '.join(str(error).split())}") from None
    http: dict[str, Any] = {**_TIMEOUTS, "allow_http": found.endpoint_url.startswith("http://")}
    options = {"client_options": http, "region": found.region_name, "endpoint": found.endpoint_url}
    if certificates := session.get_config_variable("ca_bundle"):
        http["root_certificate"] = Path(certificates).read_bytes()
    if attempts := session.get_config_variable("max_attempts"):
        options["retry_config"] = {"max_retries": attempts - 1}
    if not has_keys:  # Public buckets can still be read.
        return options | {"skip_signature": True}
    return options | {"credential_provider": Boto3CredentialProvider(session, ttl=_KEYS_KEPT)}


def _region(session: botocore.session.Session, bucket: str, has_keys: bool) -> str:
    """obstore follows no redirect to a bucket's own region. S3 names it even when it refuses the request."""
    config = None if has_keys else Config(signature_version=botocore.UNSIGNED)
    s3 = session.create_client("s3", os.environ.get("AWS_REGION"), config=config)
    try:
        answer = s3.head_bucket(Bucket=bucket)
    except ClientError as refusal:
        answer = refusal.response
    region = answer["ResponseMetadata"]["HTTPHeaders"].get("x-amz-bucket-region") or s3.meta.region_name
    return "us-east-1" if region == "aws-global" else region
