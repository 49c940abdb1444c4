"""E-books: the pages of the spine in their order, each through the reader of web pages."""

from __future__ import annotations

import posixpath
import re
from dataclasses import replace
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from lmm_agent.knowledge.readers.archives import zipped
from lmm_agent.knowledge.readers.content import Content, ContentBuilder, UnreadableError, printable
from lmm_agent.knowledge.readers.html import declared_encoding, write_page
from lmm_agent.storage.decoding import NotTextError, decode

_EMPTY_ELEMENT = re.compile(r"<(?!(?:br|hr|img|input|col|meta|link)\b)([\w:]++)([^<>]*+)(?<=/)>")
"""To a parser of HTML, XHTML's ``<title/>`` opens an element that never ends."""


def read(data: bytes) -> Content:
    builder, notes = ContentBuilder(), []
    with zipped(data, "an EPUB book") as archive:
        path = _xml(archive, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        package, members, locked = _xml(archive, path), set(archive.namelist()), _locked(archive)
        for name in _spine(package, posixpath.dirname(path)):
            if name in locked:
                raise UnreadableError("it is encrypted; get a copy without DRM")
            if name not in members:
                notes.append(f"Its part {name} is missing.")
                continue
            try:
                _page(archive.read(name), builder)
            except (NotTextError, UnreadableError):
                notes.append(f"Its part {name} is damaged, and so not read in full.")
    if notes and not builder.offset:
        raise UnreadableError("it is damaged: its pages are missing or cannot be read")
    content = builder.build(title=printable(package.findtext(".//{*}metadata//{*}title") or ""))
    # Anchors and links belong to single pages, and no address reaches into a book.
    return replace(content, layout=replace(content.layout, anchors=(), links=()), notes=(*notes,))


def _page(data: bytes, builder: ContentBuilder) -> None:
    text = decode(data, None, declared_encoding(data))
    write_page(_EMPTY_ELEMENT.sub(lambda e: f"{e[0][:-2]}></{e[1]}>", text), builder)


def _xml(archive: ZipFile, name: str) -> Any:
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))


def _locked(archive: ZipFile) -> set[str]:
    """The members that are encrypted. In a book without DRM, these are at most its fonts."""
    if "META-INF/encryption.xml" not in archive.namelist():
        return set()
    references = _xml(archive, "META-INF/encryption.xml").iterfind(".//{*}CipherReference")
    return {unquote(reference.get("URI", "")) for reference in references}


def _spine(package: Any, folder: str) -> list[str]:
    """The names of the pages in reading order, each once, without the table of contents.

    A page for which the manifest has no file goes by its id.
    """
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item[@href]")}
    names = []
    for entry in package.iterfind("{*}spine/{*}itemref"):
        if (item := items.get(id_ := entry.get("idref", "?"))) is None:
            names.append(id_)
        elif "html" in item.get("media-type", "html") and "nav" not in item.get("properties", ""):
            names.append(posixpath.normpath(posixpath.join(folder, unquote(item.get("href")))))
    return list(dict.fromkeys(names))
