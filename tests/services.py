"""Real servers on loopback, for the tests that need them."""

import base64
import email.utils
import hmac
import json
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import ThreadingHTTPServer

import httpx
import pytest

from ppi_spark.storage import Location

SECRET = "made-up-secret-key"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(is_ready, seconds=120):
    deadline = time.monotonic() + seconds
    while not is_ready():
        assert time.monotonic() < deadline, "a server did not come up"
        time.sleep(0.2)


@contextmanager
def running(command, log, **options):
    """A process, killed with all of its children when the block ends."""
    with log.open("ab") as output:
        process = subprocess.Popen(
            [str(word) for word in command], stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def http_server(handler, tls=None):
    """Yield the URL of a server in this process."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def cloud_settings(settings):
    """Only these settings, here and in new processes, so that no client can reach a real cloud."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "AZURE_", "GOOGLE_"))]:
            patch.delenv(name)
        nowhere = dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), os.devnull)
        for name, value in (nowhere | {"AWS_EC2_METADATA_DISABLED": "true"} | settings).items():
            patch.setenv(name, value)
        yield


def aws_settings(url):
    return {
        "AWS_ENDPOINT_URL": url,
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def google_settings(url):
    return {
        "GOOGLE_BASE_URL": url,
        "GOOGLE_BEARER_TOKEN": SECRET,
        "GCE_METADATA_HOST": url.partition("//")[2],
        "GCE_METADATA_IP": url.partition("//")[2],
    }


@contextmanager
def seaweedfs(folder, port):
    """An empty bucket on an S3 server."""
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS is not installed")
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError

    keys = [{"accessKey": "made-up", "secretKey": SECRET}]
    identity = {"name": "test", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    (folder / "s3").mkdir()
    parts = "master", "volume", "filer", "s3"
    flags = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
    flags |= {"s3": "true", "s3.port": port, "s3.port.iceberg": 0, "s3.config": folder / "s3.json"}
    flags |= {"dir": folder / "s3", "ip": "127.0.0.1", "ip.bind": "127.0.0.1"}
    flags |= {"master.telemetry": "false", "master.volumeSizeLimitMB": 128, "volume.max": 50}
    command = ["weed", "server", *(f"-{name}={value}" for name, value in flags.items())]

    def accepts_writes():
        with suppress(BotoCoreError, ClientError):
            if not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket="medline")
            return client.put_object(Bucket="medline", Key="ready", Body=b"1")

    with (
        cloud_settings(aws_settings(f"http://127.0.0.1:{port}")),
        running(command, folder / "s3.log", cwd=folder),
    ):
        client = boto3.Session().client("s3", config=Config(retries={"max_attempts": 0}))
        wait_until(accepts_writes)
        yield Location.parse("s3://medline")


@contextmanager
def azurite(folder):
    """An empty container on Microsoft's stand-in for Azure."""
    if not shutil.which("azurite-blob"):
        pytest.skip("Azurite is not installed")
    port, key = free_port(), base64.b64encode(SECRET.encode()).decode()
    url = f"http://127.0.0.1:{port}/madeup"
    command = ["azurite-blob", "--blobHost", "127.0.0.1", "--blobPort", port, "--inMemoryPersistence"]
    command += ["--disableTelemetry", "--skipApiVersionCheck", "--silent"]

    def makes_container():
        headers = {"x-ms-date": email.utils.formatdate(usegmt=True), "x-ms-version": "2023-11-03"}
        signed = "PUT" + "\n" * 12 + "".join(f"{name}:{value}\n" for name, value in headers.items())
        signed += "/madeup/madeup/medline\nrestype:container"
        signature = base64.b64encode(hmac.digest(SECRET.encode(), signed.encode(), "sha256")).decode()
        headers["Authorization"] = f"SharedKey madeup:{signature}"
        with suppress(httpx.TransportError):
            return httpx.put(f"{url}/medline?restype=container", headers=headers).raise_for_status()

    with (
        cloud_settings({"AZURE_STORAGE_ENDPOINT": url, "AZURE_STORAGE_ACCOUNT_KEY": key}),
        running(command, folder / "azure.log", env=os.environ | {"AZURITE_ACCOUNTS": f"madeup:{key}"}),
    ):
        wait_until(makes_container)
        yield Location.parse("abfss://medline@madeup.dfs.core.windows.net")
