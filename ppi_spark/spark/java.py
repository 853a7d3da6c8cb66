"""Finds a Java that Spark can use. Set-up runs this module to learn whether it must install one."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from ppi_spark.errors import SetupError

OLDEST_JAVA = 17
# Where `make` puts conda-forge's Java on a machine that has none.
INSTALLED_JAVA = Path(sys.prefix, "java", "lib", "jvm")


def require_java() -> None:
    """Check the Java that Spark would use, and point Spark at the installed one if that will not do."""
    home = os.environ.get("JAVA_HOME")
    version = _version(home)
    if version >= OLDEST_JAVA:
        return
    if _version(str(INSTALLED_JAVA)) >= OLDEST_JAVA:
        os.environ["JAVA_HOME"] = str(INSTALLED_JAVA)
        return
    have = f"this is Java {version}" if version else f"none is in {home or 'PATH'}"
    raise SetupError(
        f"Spark needs Java {OLDEST_JAVA} or later, and {have}: install default-jre-headless (apt) "
        "or openjdk (conda-forge, Homebrew), or give --no-spark"
    )


def _version(home: str | None) -> int:
    java = shutil.which("java", path=Path(home, "bin") if home else None)
    banner = subprocess.run([java, "-fullversion"], capture_output=True, text=True).stderr if java else ""
    found = re.search(r'version "(?:1\.)?(\d+)', banner)
    return int(found[1]) if found else 0


if __name__ == "__main__":
    try:
        require_java()
    except SetupError as error:
        sys.exit(str(error))
