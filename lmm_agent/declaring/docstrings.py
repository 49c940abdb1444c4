"""What a docstring in the Google, NumPy or Sphinx style says of a function and its parameters."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_PARAMETER_TITLES = (
    "args|arguments|params|parameters|keyword args|keyword arguments|other parameters"
)
_OTHER_TITLES = (
    "returns?|yields?|raises|warns|examples?|notes?|see also|references|attributes|warnings?"
)
_HEADING = re.compile(
    rf"^[ ]*(?:(?P<parameters>{_PARAMETER_TITLES})|{_OTHER_TITLES})"
    r"(?::[ ]*|:?[ ]*\n[ ]*(?P<underline>-{3,})[ ]*)$"
    r"|^(?=:\w[^:\n]*:(?!`))",  # a Sphinx field, but not a role such as :func:`name`
    re.IGNORECASE | re.MULTILINE,
)
_GOOGLE = re.compile(r"[-* ]*(?P<names>\w+) *(?:\((?P<type>.*?)\))? *:")
_NUMPY = re.compile(r"\**(?P<names>\w+(?:, *\w+)*) *(?:: *(?P<type>.*))?$", re.MULTILINE)
_SPHINX = re.compile(
    r":(?:param|parameter|arg|argument|key|keyword) +(?:(?P<type>[^:]+) )?[\\*]*(?P<names>\w+):"
)
_SPHINX_TYPE = re.compile(r":type +(?P<name>\w+): *(?P<type>.*)")


@dataclass(frozen=True, slots=True)
class Docstring:
    """The text before the first section, and each parameter's description and stated type."""

    summary: str
    descriptions: dict[str, str] = field(default_factory=dict)
    types: dict[str, str] = field(default_factory=dict)


def read_docstring(text: str) -> Docstring:
    """Read any of the three styles. Text in none of them is all summary."""
    text = inspect.cleandoc(text)
    headings = list(_HEADING.finditer(text))
    starts = [*(heading.start() for heading in headings), len(text)]
    docstring = Docstring(_one_line(text[: starts[0]]), types=dict(_SPHINX_TYPE.findall(text)))
    for heading, end in zip(headings, starts[1:], strict=True):
        if heading["parameters"]:
            style = _NUMPY if heading["underline"] else _GOOGLE
        elif not heading[0]:
            style = _SPHINX
        else:
            continue
        for match in filter(None, map(style.match, _entries(text[heading.end() : end]))):
            for name in re.findall(r"\w+", match["names"]):
                docstring.descriptions[name] = _one_line(match.string[match.end() :])
                if match["type"]:
                    docstring.types[name] = match["type"]
    return docstring


def _entries(section: str) -> Iterator[str]:
    """Each line at the section's first indent, with the deeper lines that continue it."""
    entry: list[str] = []
    margin = None
    for line in filter(str.strip, section.splitlines()):
        indent = len(line) - len(line.lstrip())
        margin = indent if margin is None else margin
        if indent <= margin and entry:
            yield "\n".join(entry)
            entry = []
        entry.append(line.strip())
    yield "\n".join(entry)


def _one_line(text: str) -> str:
    return " ".join(text.split())
