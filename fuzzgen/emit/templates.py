"""The one Jinja2 environment for generated source files."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined

from fuzzgen.emit.names import comment_text
from fuzzgen.program import Port

_MOST_LISTED_LABELS = 12


def _meaning(port: Port) -> str:
    """What a port's codes stand for, as a comment."""
    if port.labels:
        listed = port.labels[:_MOST_LISTED_LABELS]
        codes = ", ".join(f'{code} is "{label}"' for code, label in enumerate(listed))
        codes += "; build.json has the others" * (listed != port.labels)
    else:
        codes = f"0 is {port.low:.15g} and {port.top} is {port.high:.15g}"
    return comment_text(f'"{port.name}": {codes}')


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(lambda name: (files("fuzzgen.templates") / name).read_text("utf-8")),
        autoescape=lambda name: ".html" in (name or ""),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["comment"] = comment_text
    environment.filters["meaning"] = _meaning
    return environment


def render(template: str, /, **context: object) -> str:
    """Fill in a file of the templates folder. Pass users' text through the `comment` filter."""
    return _environment().get_template(template).render(context)


def firmware_file(name: str) -> str:
    """A file of the firmware folder."""
    return (files("fuzzgen.firmware") / name).read_text("utf-8")
