"""Fills the templates of `pages/assets`."""

from functools import cache
from typing import Any

import jinja2
import orjson


def render(template: str, **content: Any) -> str:
    """A page, in which all text is escaped. A template includes a script or a style with `asset(name)`."""
    return _environment().get_template(template).render(content)


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.PackageLoader("ppi_spark.pages", "assets")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.policies["json.dumps_function"] = lambda value, **_: orjson.dumps(value).decode()
    environment.globals["asset"] = lambda name: loader.get_source(environment, name)[0]
    return environment
