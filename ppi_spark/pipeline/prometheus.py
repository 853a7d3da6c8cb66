"""A store's status in Prometheus's text format, for alerts."""

from datetime import datetime
from typing import Any

from ppi_spark.store.runs import SUCCEEDED


def prometheus_text(status: dict[str, Any]) -> str:
    """One gauge for each figure of `store_status` that the store has."""
    run, arrival = status["last_nightly"], status["last_new_file"]
    listed = status["nights"][-1]["articles"] if status["nights"] else None
    succeeded, began = (int(run["outcome"] == SUCCEEDED), _timestamp(run["started"])) if run else (None, None)
    gauges = {
        "problems": ("Problems that need a person.", len(status["problems"])),
        "articles": ("Current articles.", status["articles"]),
        "full_texts": ("Articles that have a full text.", status["full_texts"]),
        "commit": ("The number of the last commit.", status["commit"]),
        "last_list_articles": ("Articles on the last list.", listed),
        "last_nightly_succeeded": ("1 if the last nightly succeeded.", succeeded),
        "last_nightly_timestamp_seconds": ("When the last nightly began.", began),
        "last_new_file_timestamp_seconds": ("The day of the last new file.", arrival and _timestamp(arrival)),
        "drift": ("KL divergence of the newest articles from the model's training text.", status["drift"]),
    }
    store = status["store"].replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return "".join(
        f"# HELP ppi_spark_{name} {meaning}\n# TYPE ppi_spark_{name} gauge\n"
        f'ppi_spark_{name}{{store="{store}"}} {value}\n'
        for name, (meaning, value) in gauges.items()
        if isinstance(value, int | float)
    )


def _timestamp(moment: str) -> int:
    return int(datetime.fromisoformat(moment).timestamp())
