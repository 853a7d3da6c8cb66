"""Runs every command of the curator's guide on a made-up store."""

import re
import shlex
from pathlib import Path

from made_up import Mirror, record, relevant

GUIDE = (Path(__file__).parents[2] / "docs" / "curator-guide.md").read_text(encoding="utf-8")


def blocks(language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE))


def test_the_guide_runs_as_written(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mirror = Mirror("mirror")
    mirror.baseline(1, *map(relevant, range(1, 30)), *map(record, range(30, 60)))
    cli("nightly", mirror, "--store", "store", "--no-spark")
    mirror.update(2, *map(relevant, range(60, 70)))
    cli("nightly", mirror, "--store", "store", "--no-spark")
    Path("team.toml").write_text(blocks("toml"))
    Path("curated.txt").write_text("1\n2\n3\n")
    answers = {"accept": range(60, 66), "reject": range(30, 55), "unsure": [66]}
    rows = [f"{pmid},{answer},Example A\n" for answer, pmids in answers.items() for pmid in pmids]
    Path("decisions.csv").write_text("pmid,decision,curator\n" + "".join(rows))

    printed = ""
    for program, *arguments in map(shlex.split, blocks("sh").splitlines()):
        if program == "export":
            monkeypatch.setenv(*arguments[0].split("="))
        else:
            assert program == "ppi-spark"
            printed += cli(*arguments).out

    assert all(Path(name).exists() for name in re.findall(r"--out (\S+)", blocks("sh")))
    second_look = Path("second-look.html").read_text(encoding="utf-8")
    assert re.findall(r'"id":"(\d+)"', second_look) == ["66"]
    assert '"secondLook":true' in second_look
    assert "New model" in printed
    assert "Recall by threshold" in printed
