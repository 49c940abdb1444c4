"""What PDFium finds in a file: its title, and each page's lines, pictures and form fields."""

from __future__ import annotations

import ctypes
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from lmm_agent.knowledge.readers.content import UnreadableError, printable
from lmm_agent.knowledge.readers.pdf.form_fields import FormField, filled_in
from lmm_agent.knowledge.readers.pdf.glyphs import Glyphs
from lmm_agent.knowledge.readers.pdf.lines import Box, PrintedLine
from lmm_agent.knowledge.readers.symbols import is_symbol_font

# PDFium is not thread-safe, even across documents.
_PDFIUM = threading.Lock()

_FILE_NAME_TITLE = re.compile(r"\.\w{2,4}\Z|\A(?:untitled|microsoft word)", re.IGNORECASE)
_TRACKING = re.compile("Ghostscript|Distiller")
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_MAX_RULE_THICKNESS = 2.5
_MAX_DAMAGED_PAGES = 100  # a file may claim a million pages that it does not have


class Page(NamedTuple):
    """``lines`` are in the order in which they are drawn."""

    lines: list[PrintedLine]
    has_picture: bool
    is_damaged: bool = False


def extract(data: bytes) -> tuple[str, list[Page]]:
    """The declared title, and the pages."""
    with _PDFIUM:
        try:
            with closing(pypdfium2.PdfDocument(data)) as document:
                config = raw.FPDF_FORMFILLINFO(version=2)
                form = raw.FPDFDOC_InitFormFillEnvironment(document, config)
                try:
                    pages = list(_pages(document, form))
                finally:
                    raw.FPDFDOC_ExitFormFillEnvironment(form)
                return _title(document), pages
        except pypdfium2.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UnreadableError("it is encrypted; save a copy without the password") from None
            raise UnreadableError("it is damaged, or not a PDF") from error


def _title(document: Any) -> str:
    title = _metadata(document, "Title")
    return "" if _FILE_NAME_TITLE.search(title) else title


def _metadata(document: Any, key: str) -> str:
    try:
        return printable(document.get_metadata_value(key))
    except UnicodeError:
        return ""


def _pages(document: Any, form: Any) -> Iterator[Page]:
    is_tracked = bool(_TRACKING.search(_metadata(document, "Producer")))
    damaged = 0
    for index in range(len(document)):
        try:
            yield _page(document, form, index, is_tracked=is_tracked)
        except pypdfium2.PdfiumError:
            if (damaged := damaged + 1) > _MAX_DAMAGED_PAGES:
                raise
            yield Page([], has_picture=False, is_damaged=True)


def _page(document: Any, form: Any, index: int, *, is_tracked: bool) -> Page:
    with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
        rules, has_picture, has_symbols = _drawings(page.raw)
        fields: list[FormField] = []
        for annotation in _annotations(page.raw):
            if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
                rules += _strikes(annotation)
            elif field := _field(form, annotation):
                fields.append(field)
        glyphs = Glyphs(
            text_page.raw,
            rules,
            is_form=bool(fields),
            has_symbols=has_symbols,
            is_tracked=is_tracked,
        )
        return Page(filled_in(list(glyphs.lines(index)), fields, index), has_picture)


def _drawings(page: Any) -> tuple[list[Box], bool, bool]:
    """The thin level lines of a page, whether it has a picture, and whether a symbol font."""
    rules, has_picture = [], False
    fonts: dict[int, Any] = {}
    edges = [ctypes.c_float() for _ in Box._fields]
    for index in range(raw.FPDFPage_CountObjects(page)):
        drawing = raw.FPDFPage_GetObject(page, index)
        kind = raw.FPDFPageObj_GetType(drawing)
        has_picture = has_picture or kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM)
        if kind == raw.FPDF_PAGEOBJ_TEXT and (font := raw.FPDFTextObj_GetFont(drawing)):
            fonts[ctypes.addressof(font.contents)] = font
        elif kind == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPageObj_GetBounds(drawing, *edges):
            box = Box(*(edge.value for edge in edges))
            if box.top - box.bottom < _MAX_RULE_THICKNESS < box.right - box.left:
                rules.append(box)
    return rules, has_picture, any(map(_is_symbolic, fonts.values()))


def _is_symbolic(font: Any) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFFont_GetBaseFontName(font, name, len(name))
    return is_symbol_font(name.value.decode(errors="replace").replace("OpenSymbol", "Symbol"))


def _annotations(page: Any) -> Iterator[Any]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            try:
                if not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                    yield annotation
            finally:
                raw.FPDFPage_CloseAnnot(annotation)


def _box(annotation: Any) -> Box:
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    return Box(left, bottom, right, top)


def _strikes(annotation: Any) -> Iterator[Box]:
    """The lines that a reviewer drew through text."""
    quad = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        if raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad):
            middle = (quad.y1 + quad.y2 + quad.y3 + quad.y4) / 4
            ends = (quad.x1, quad.x2, quad.x3, quad.x4)
            yield Box(min(ends), middle, max(ends), middle)


def _field(form: Any, annotation: Any) -> FormField | None:
    """A form field, or text that was typed onto the page."""
    subtype = raw.FPDFAnnot_GetSubtype(annotation)
    if subtype == raw.FPDF_ANNOT_FREETEXT:
        typed = _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
        return FormField(typed, "", _box(annotation))
    if subtype != raw.FPDF_ANNOT_WIDGET:
        return None
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    name = _string(partial(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation))
    if kind in _TICKED:
        tick = "☒" if raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
        return FormField(tick, name, _box(annotation), is_tick=True)
    is_secret = raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    if kind not in (raw.FPDF_FORMFIELD_TEXTFIELD, *_CHOSEN) or is_secret:
        return None
    chosen = [
        _string(partial(raw.FPDFAnnot_GetOptionLabel, form, annotation, index))
        for index in range(raw.FPDFAnnot_GetOptionCount(form, annotation) if kind in _CHOSEN else 0)
        if raw.FPDFAnnot_IsOptionSelected(form, annotation, index)
    ]
    value = _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, annotation))
    return FormField(", ".join(chosen) or value, name, _box(annotation))


def _string(get: Callable[[Any, int], int]) -> str:
    """PDFium gives a string's size when asked with no buffer, and then the string as UTF-16."""
    size = get(None, 0)
    buffer = ctypes.create_string_buffer(size)
    get(ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), size)
    return printable(buffer.raw.decode("utf-16-le", "ignore"))
