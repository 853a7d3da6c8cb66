"""One client for each bucket, set up from the standard settings of whichever process is running."""

import os
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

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
    import botocore.session
    from botocore.exceptions import BotoCoreError
    from obstore.auth.boto3 import Boto3CredentialProvider

    try:
        session = botocore.session.get_session()
        region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
        found = session.create_client("s3", region).meta
    except BotoCoreError as error:
        raise StorageError(f"the AWS settings cannot be used: {error}") from None
    http: dict[str, Any] = {**_TIMEOUTS, "allow_http": found.endpoint_url.startswith("http://")}
    options: dict[str, Any] = {"client_options": http}
    if found.endpoint_url.endswith(".amazonaws.com") and not region:
        from pyarrow.fs import resolve_s3_region

        options["region"] = resolve_s3_region(bucket)
    else:
        options |= {"region": found.region_name, "endpoint": found.endpoint_url}
    if certificates := session.get_config_variable("ca_bundle"):
        http["root_certificate"] = Path(certificates).read_bytes()
    if attempts := session.get_config_variable("max_attempts"):
        options["retry_config"] = {"max_retries": attempts - 1}
    if not session.get_credentials():  # Public buckets can still be read.
        return options | {"skip_signature": True}
    return options | {"credential_provider": Boto3CredentialProvider(session, ttl=_KEYS_KEPT)}
