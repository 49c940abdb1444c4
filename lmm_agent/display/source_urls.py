"""The URL that opens a quote's source at its place. It is ASCII, and never names a script."""

from __future__ import annotations

import os
from pathlib import Path
from urllib.parse import quote

from lmm_agent.core.answer import Evidence


def address(evidence: Evidence, *, within: Path | None = None) -> str | None:
    """None unless the source is a web page, or a file that has anchors or pages.

    Given ``within``, a file must lie under that folder, and its URL is relative to it.
    """
    place = evidence.anchor or (f"page={evidence.page}" if evidence.page else "")
    fragment = f"#{quote(place, safe='=', errors='replace')}" if place else ""
    if evidence.source.lower().startswith(("http://", "https://")):
        url = quote(evidence.source, safe="%/:?#=&@+,;[]", errors="replace")
        return url.partition("#")[0] + fragment if fragment else url
    if not fragment or not os.path.isfile(evidence.source):  # noqa: PTH113 (pathlib's can raise)
        return None
    file = Path(evidence.source).resolve()
    if within is None:
        return file.as_uri() + fragment
    if not file.is_relative_to(folder := within.resolve()):
        return None
    return f"./{quote(os.fsencode(file.relative_to(folder).as_posix()))}{fragment}"
