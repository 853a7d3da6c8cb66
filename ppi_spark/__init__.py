"""Find protein-protein interactions in MEDLINE. Each name is imported on first use, so this is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ppi_spark.api import (
        StoreReader,
        extract,
        load_extractor,
        load_genes,
        load_tagger,
        load_triage,
        open_store,
        read,
        score,
        tag,
        write,
    )
    from ppi_spark.errors import PpiSparkError
    from ppi_spark.estimator import TriageClassifier
    from ppi_spark.pipeline.filters import Filters

__version__ = "0.1.0"
__all__ = [
    "Filters",
    "PpiSparkError",
    "StoreReader",
    "TriageClassifier",
    "extract",
    "load_extractor",
    "load_genes",
    "load_tagger",
    "load_triage",
    "open_store",
    "read",
    "score",
    "tag",
    "write",
]

_OUTSIDE_API = {"Filters": "pipeline.filters", "PpiSparkError": "errors", "TriageClassifier": "estimator"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_OUTSIDE_API.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
