"""Packs what executors need: `python conf/pack.py FOLDER`. It copies from this Python, and downloads nothing.

ppi_spark.zip    the code and the shipped models, for --py-files
environment.tar  those and every library that they need but PySpark, for --archives
"""

import sys
import tarfile
import tomllib
import zipfile
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "ppi_spark"


def libraries(needs: Iterable[str], extras: Iterable[str], found: dict[str, metadata.Distribution]) -> None:
    """Add the libraries that are needed, and what they need in turn. Executors bring their own PySpark."""
    for requirement in map(Requirement, needs):
        name, marker = canonicalize_name(requirement.name), requirement.marker
        applies = not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras))
        if applies and name != "pyspark" and (name not in found or requirement.extras):
            try:
                found[name] = metadata.distribution(name)
            except metadata.PackageNotFoundError:
                sys.exit(f"{name} is not installed, and executors need it; run `make dist`")
            libraries(found[name].requires or [], requirement.extras, found)


def pack(folder: Path) -> None:
    own = {
        file.relative_to(PACKAGE.parent): file
        for file in sorted(PACKAGE.rglob("*"))
        if file.is_file() and "__pycache__" not in file.parts
    }
    needed: dict[str, metadata.Distribution] = {}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    libraries([*project["dependencies"], *project["optional-dependencies"]["cloud"]], [], needed)
    others = {Path(file): Path(file.locate()) for library in needed.values() for file in library.files or []}

    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / "ppi_spark.zip", "w") as code:
        for name, file in own.items():
            code.write(file, name)
    with tarfile.open(folder / "environment.tar", "w", dereference=True) as environment:
        for name, file in (own | others).items():
            # Scripts and test suites are a third of the files, and every job unpacks them all.
            if not {"..", "tests"} & set(name.parts) and file.exists():
                environment.add(file, name)


if __name__ == "__main__":
    pack(Path(sys.argv[1]))
