"""Slides: each is a page, with its title as a heading, then its shapes, then the speaker's notes.

``order`` puts the shapes in reading order, ``text`` reads their paragraphs and ``charts`` figures.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import Any

import pptx
from lxml import etree
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.exc import InvalidXmlError
from pptx.shapes.graphfrm import GraphicFrame
from pptx.shapes.group import GroupShape

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.readers.archives import is_old_office_file, zipped
from lmm_agent.knowledge.readers.content import (
    Content,
    ContentBuilder,
    UnreadableError,
    damage_note,
    numbered,
    textless_note,
)
from lmm_agent.knowledge.readers.grid import GridCell
from lmm_agent.knowledge.readers.pptx.charts import write_chart
from lmm_agent.knowledge.readers.pptx.order import in_reading_order
from lmm_agent.knowledge.readers.pptx.text import A, text_of, write_paragraphs

_FURNITURE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_DAMAGE = (AttributeError, KeyError, ValueError, InvalidXmlError, etree.XMLSyntaxError)
"""What python-pptx raises for a part, an element or a value that is missing or malformed."""
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


def read(data: bytes) -> Content:
    if is_old_office_file(data):
        raise UnreadableError("it is in the unsupported .ppt format; save it as PPTX")
    builder, textless, hidden, damaged = ContentBuilder(), [], [], []
    with zipped(data, "a PowerPoint file"):
        for number, slide in enumerate(pptx.Presentation(BytesIO(data)).slides, 1):
            builder.turn_page()
            start = builder.offset
            if slide.element.get("show") in ("0", "false"):
                hidden.append(number)
                continue
            try:
                _slide(slide, number, builder)
            except _DAMAGE:
                damaged.append(number)
            else:
                textless += [number] if builder.offset == start else []
    if damaged and not builder.offset:
        raise UnreadableError("it is damaged, or not a PowerPoint file")
    notes = textless_note("slide", textless) + damage_note("slide", damaged)
    if hidden:
        notes += (f"{numbered('slide', hidden)}: hidden, and so left out.",)
    return replace(builder.build(), notes=notes)


def _slide(slide: Any, number: int, builder: ContentBuilder) -> None:
    _unwrap_alternatives(slide.element)
    title = slide.shapes.title
    heading = "" if title is None else text_of(title.element)
    shapes = [shape for shape in _shapes(slide.shapes) if shape != title]
    notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
    has_text = any(
        isinstance(shape, GraphicFrame) or text_of(shape.element).strip()
        for shape in filter(None, (*shapes, notes))
    )
    # Without a heading of its own, a slide would be read as part of the one before.
    untitled = f"Slide {number}" if has_text and number > 1 else ""
    builder.add(BlockKind.HEADING, heading.strip() or untitled, 1)
    for shape in shapes:
        _shape(shape, builder)
    if notes is not None:
        write_paragraphs(notes.element, builder, is_bulleted=False)


def _unwrap_alternatives(slide: Any) -> None:
    """A shape with an equation is wrapped with a picture of itself, and python-pptx skips both."""
    for wrapper in list(slide.iter("{*}AlternateContent")):
        for shape in wrapper.findall("{*}Choice[1]/{*}sp"):
            wrapper.addprevious(shape)


def _shapes(shapes: Any) -> Iterator[Any]:
    for shape in in_reading_order(list(shapes)):
        if shape.element.xpath("*/p:cNvPr[@hidden='1' or @hidden='true']"):
            continue
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif _role(shape) not in _FURNITURE:
            yield shape


def _role(shape: Any) -> Any:
    return shape.placeholder_format.type if shape.is_placeholder else None


def _shape(shape: Any, builder: ContentBuilder) -> None:
    if getattr(shape, "has_table", False):
        builder.add_table(_rows(shape))
    elif getattr(shape, "has_chart", False):
        write_chart(_xml(shape.chart_part), builder)
    elif (diagram := shape.element.find(".//{*}relIds")) is not None:  # SmartArt
        part = shape.part.related_part(diagram.get(f"{_RELATION}dm"))
        write_paragraphs(_xml(part), builder, is_bulleted=True)
    else:
        write_paragraphs(shape.element, builder, is_bulleted=_role(shape) in _BULLETED)


def _xml(part: Any) -> Any:
    return etree.fromstring(part.blob, etree.XMLParser(resolve_entities=False))


def _rows(shape: Any) -> Iterator[list[GridCell]]:
    for row in shape.element.iter(f"{A}tr"):
        yield [
            GridCell(text_of(cell), cell.gridSpan, cell.rowSpan)
            for cell in row.iterchildren(f"{A}tc")
            if not cell.is_spanned
        ]
