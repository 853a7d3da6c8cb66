"""Who may reach the server. Every server here listens on loopback."""

import os
import tomllib

import pytest

from ppi_spark.errors import InputError
from ppi_spark.server.access import MOST_BODY_BYTES, Access
from ppi_spark.server.secrets import Secrets

ACCEPT = [{"record_id": 1, "decision": "accept", "curator": "Ann"}]
TEAM = Secrets({"Ann": "a made-up secret of Ann", "Bo": "a made-up secret of Bo"})
PATHS = ["/", "/status", "/queue", "/network", "/articles?ids=1", "/api/decisions", "/api/openapi.json"]


def bearer(curator):
    return {"Authorization": f"Bearer {TEAM.by_curator[curator]}"}


def test_another_site_can_neither_read_nor_write(serve):
    client = serve()
    port = client.base_url.port
    refused = [
        (421, {"Host": f"other.example:{port}"}),
        (421, {"Host": f"other.example:{port}", "Origin": f"http://other.example:{port}"}),
        (421, {"Host": "127.0.0.1.other.example"}),
        (421, {"Host": "other.example@127.0.0.1"}),
        (421, {"Host": "["}),
        (403, {"Origin": "https://other.example"}),
        (403, {"Origin": "null"}),
        (403, {"Origin": f"http://127.0.0.1:{port + 1}"}),
        (403, {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}),
        (403, {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}),
    ]
    for status, headers in refused:
        assert {client.get(path, headers=headers).status_code for path in PATHS} == {status}, headers
        assert client.post("/api/decisions", json=ACCEPT, headers=headers).status_code == status
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.post("/api/decisions", json=ACCEPT, headers=link).status_code == 403
    for kind in ({"Content-Type": "text/plain"}, {}):
        assert client.post("/api/decisions", content=b"[]", headers=kind).status_code == 415
    assert client.get("/api/decisions").json() == {"decisions": []}

    for headers in (link, {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}):
        answer = client.get("/", headers=headers).raise_for_status()
        assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]
        assert "access-control-allow-origin" not in answer.headers


def test_a_body_past_the_limit_is_refused(serve):
    client, as_json = serve(), {"Content-Type": "application/json"}
    for content in (b" " * (MOST_BODY_BYTES + 1), iter([b"[]"])):
        assert client.post("/api/decisions", content=content, headers=as_json).status_code == 413


@pytest.mark.parametrize(
    "reach", [{"host": "0.0.0.0"}, {"host": ""}, {"host": "::"}, {"names": ["lab.example"]}]
)
def test_whatever_others_can_reach_needs_secrets(reach):
    with pytest.raises(InputError, match="each curator needs a secret"):
        Access(**reach)
    assert Access(**reach, secrets=TEAM).secrets


def test_with_secrets_nothing_shows_without_one(serve):
    client = serve(Access(names=["lab.example"], secrets=TEAM))
    for headers in ({}, {"Authorization": "Bearer"}, {"Authorization": "Bearer a made-up secret"}):
        assert {client.get(path, headers=headers).status_code for path in PATHS} == {401}
        assert client.post("/api/decisions", json=ACCEPT, headers=headers).status_code == 401
    assert "Your secret" in client.get("/queue").text
    assert client.get("/status", headers=bearer("Bo") | {"Host": "lab.example"}).status_code == 200
    assert client.get("/status", headers=bearer("Bo") | {"Host": "other.example"}).status_code == 421


def test_a_secret_saves_only_its_owners_decisions(serve):
    client = serve(Access(secrets=TEAM))
    assert client.post("/api/decisions", json=ACCEPT, headers=bearer("Bo")).status_code == 403
    client.post("/api/decisions", json=[{"record_id": 2, "decision": "reject"}], headers=bearer("Bo"))
    assert client.post("/api/session", json={"secret": "a guess"}).status_code == 401
    cookie = client.post("/api/session", json={"secret": TEAM.by_curator["Ann"]}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and "made-up" not in cookie
    client.post("/api/decisions", json=ACCEPT)
    saved = client.get("/api/decisions").json()["decisions"]
    assert [(row["pmid"], row["curator"]) for row in saved] == [(2, "Bo"), (1, "Ann")]
    client.delete("/api/session")
    assert client.get("/api/decisions").status_code == 401


def test_new_curators_get_secrets_and_the_others_keep_theirs(tmp_path):
    file = tmp_path / "secrets.toml"
    first = Secrets.load(file, ["Ann", 'Zoë "Z" O.'])
    assert os.name == "nt" or file.stat().st_mode & 0o077 == 0
    file.write_text(file.read_text("utf-8").rstrip(), "utf-8")
    second = Secrets.load(file, ["ann", "Bo"])
    assert (
        second.by_curator
        == {**first.by_curator, "Bo": second.by_curator["Bo"]}
        == tomllib.loads(file.read_text("utf-8"))
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "names no curator"),
        ("Ann: x", "line 1"),
        ('Ann = "short"', "16 characters"),
        (f'Ann = "{"x" * 20}"\nBo = "{"x" * 20}"', "the same secret"),
    ],
)
def test_a_weak_file_of_secrets_is_refused(tmp_path, text, cause):
    (tmp_path / "secrets.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        Secrets.load(tmp_path / "secrets.toml")


def test_the_command_names_what_stops_it(serve, cli, store, tmp_path):
    port = serve().base_url.port
    assert "cannot listen" in cli("serve", "--store", store, "--port", port, code=4).err
    assert (
        "needs a secret"
        in cli("serve", "--store", store, "--port", port, "--allow-host=lab.example", code=3).err
    )
    assert "is not a store" in cli("serve", "--store", tmp_path / "nothing", "--port", port, code=3).err
