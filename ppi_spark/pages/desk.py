"""What any page needs for curators to decide on it. Its scripts are in `assets/desk`."""

import hashlib
from datetime import UTC, datetime

import orjson
import pyarrow as pa

from ppi_spark.curation.pair_keys import is_turned, pair_keys
from ppi_spark.formats.interactions import TYPES
from ppi_spark.methods.ontology import terms
from ppi_spark.pages.pairs import Row


def desk_data(desk: str, curator: str) -> Row:
    """The Desk of `assets/desk/types.js`."""
    return {
        "desk": _key(desk),
        "oldDesk": _key(f"{desk} {curator.lower()}"),
        "curator": curator,
        "madeAt": _time(datetime.now(UTC)),
    }


def correction_choices() -> Row:
    """The menus of the dialog that corrects a pair."""
    methods = sorted((term.name, method) for method, term in terms().items())
    return {"types": list(TYPES), "methods": methods}


def with_keys(pairs: pa.Table) -> pa.Table:
    return pairs.append_column("pair_key", pair_keys(pairs)).append_column("turned", is_turned(pairs))


def recorded(decision: Row) -> Row:
    """A decision on a pair has its `correction` as a dict."""
    said = {name: decision[name] or "" for name in ("curator", "decision", "note")}
    correction = orjson.dumps(decision["correction"]).decode() if decision.get("correction") else ""
    return said | {"time": _time(decision["decided_at"]), "correction": correction}


def _time(time: datetime) -> str:
    """As JavaScript writes it, so that times compare as text."""
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
