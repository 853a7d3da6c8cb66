"""Find protein-protein interactions in MEDLINE. Each name is imported on first use, so this is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ppi_spark.api.functions import (
        extract,
        find_methods,
        load_extractor,
        load_genes,
        load_tagger,
        load_triage,
        network,
        read,
        score,
        tag,
        write,
    )
    from ppi_spark.api.stores import StoreReader, open_store
    from ppi_spark.errors import PpiSparkError
    from ppi_spark.estimator import TriageClassifier
    from ppi_spark.filters.articles import Filters

__version__ = "0.2.0"
__all__ = [
    "Filters",
    "PpiSparkError",
    "StoreReader",
    "TriageClassifier",
    "extract",
    "find_methods",
    "load_extractor",
    "load_genes",
    "load_tagger",
    "load_triage",
    "network",
    "open_store",
    "read",
    "score",
    "tag",
    "write",
]

_OUTSIDE_API = {
    "StoreReader": "api.stores",
    "open_store": "api.stores",
    "Filters": "filters.articles",
    "PpiSparkError": "errors",
    "TriageClassifier": "estimator",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_OUTSIDE_API.get(name, 'api.functions')}"), name)


def __dir__() -> list[str]:
    return __all__
