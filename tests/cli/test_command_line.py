"""Help, settings, and failures that must be one line."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from ppi_spark.cli.app import COMMANDS
from ppi_spark.errors import InputError
from ppi_spark.storage import Location

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "examples" / "mirror"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_is_in_the_reference(cli, command):
    assert "--settings" in cli(*command.split(), "--help").out
    assert f"`{command}" in (ROOT / "docs" / "reference" / "commands.md").read_text()


def scored(cli, tmp_path, settings, *options, code=0):
    (tmp_path / "settings.toml").write_text(settings)
    outcome = cli("score", SAMPLE, "--settings", tmp_path / "settings.toml", *options, code=code)
    return [json.loads(line) for line in outcome.out.splitlines()], outcome.err


def test_flags_beat_a_section_which_beats_the_top_level(cli, tmp_path):
    assert len(scored(cli, tmp_path, "top = 5")[0]) == 5
    assert len(scored(cli, tmp_path, "top = 5\n[score]\ntop = 4\n[export.articles]\ntop = 1")[0]) == 4
    assert len(scored(cli, tmp_path, "top = 5\n[score]\ntop = 4", "--top", 3)[0]) == 3
    assert len(scored(cli, tmp_path, "[filters]\nword = ['warfarin', 'retina']\nsince = 2020-01-01")[0]) == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[nightly]\nretrys = 2", "unknown setting retrys in [nightly]; did you mean retries?"),
        ("[scoer]\ntop = 2", "unknown setting top in [scoer]"),
        ("top = ", "settings.toml: Invalid value"),
    ],
)
def test_wrong_settings_are_named(cli, tmp_path, settings, message):
    assert message in scored(cli, tmp_path, settings, code=3)[1]


def test_the_example_settings_are_valid(cli):
    assert cli("score", SAMPLE, "--settings", ROOT / "conf" / "ppi-spark.toml", "--top", 1).out


@pytest.mark.parametrize(
    ("banner", "message"), [(None, "none is in"), ('openjdk full version "1.8.0_292"', "this is Java 8")]
)
def test_a_missing_or_old_java_is_one_line(cli, monkeypatch, tmp_path, banner, message):
    if banner:
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin" / "java").write_text(f"#!/bin/sh\necho '{banner}' >&2\n")
        (tmp_path / "bin" / "java").chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    monkeypatch.setattr("ppi_spark.spark.java.INSTALLED_JAVA", tmp_path)
    monkeypatch.setattr("pyspark.sql.SparkSession.getActiveSession", lambda: None)
    [line] = cli("ingest", SAMPLE, "--store", tmp_path / "store", code=4).err.splitlines()
    assert message in line
    assert "install" in line


@pytest.mark.parametrize(
    "uri", ["s3://key:hunter2@bucket/a", "s3://bucket/a?secret=hunter2", "ftp://me:hunter2@host/a"]
)
def test_credentials_in_a_location_are_refused_without_being_repeated(uri):
    with pytest.raises(InputError) as refusal:
        Location.parse(uri)
    assert "hunter2" not in str(refusal.value)


def test_scoring_files_imports_no_library_that_it_does_not_use():
    command = [sys.executable, "-X", "importtime", "-m", "ppi_spark", "score", SAMPLE]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numba" in imported
    assert not imported & {"pandas.core", "scipy.linalg._basic", "sklearn", "xgboost", "pyspark"}


@pytest.mark.parametrize(("model", "code"), [("triage", 3), ("pairs", 2)])
def test_workers_are_never_silently_ignored(cli, tmp_path, model, code):
    refused = cli("train", model, "corpus", "--workers", 2, "--out", tmp_path / "model", code=code)
    assert "needs" in refused.err


@pytest.mark.parametrize(("command", "reads_text"), [("score", True), ("status", False), ("vacuum", False)])
def test_only_a_command_that_reads_text_has_an_encoding(cli, command, reads_text):
    assert ("--encoding" in cli(command, "--help").out) == reads_text


def test_an_encoding_in_the_settings_suits_a_command_without_one(cli, tmp_path):
    (tmp_path / "settings.toml").write_text('encoding = "windows-1253"')
    options = "--store", tmp_path / "store", "--settings", tmp_path / "settings.toml"
    cli("ingest", SAMPLE, "--no-spark", *options)
    assert "articles" in cli("status", *options).out
