"""Slides, e-books and the limits on whatever is unpacked."""

import gzip
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pptx
import pytest

from lmm_agent.knowledge.readers import archives


def zipped(members):
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return file.getvalue()


BOOK = {
    "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
    "b/book.opf": """<package><metadata><title>On Tea</title></metadata><manifest>
        <item id="z" href="z.xhtml"/><item id="a" href="a.xhtml"/><item id="x" href="x.xhtml"/>
        </manifest><spine><itemref idref="z"/><itemref idref="x"/><itemref idref="a"/></spine>
        </package>""",
    "b/z.xhtml": "<html><head><title/></head><body><h1>Leaves</h1><p>Pick them.</p></body></html>",
    "b/a.xhtml": "<html><body><p>Dry them.</p></body></html>",
}


def test_a_book_is_read_in_the_order_of_its_spine(read):
    book = read("a.epub", zipped(BOOK))
    assert (book.title, book.text) == ("On Tea", "Leaves\n\nPick them.\n\nDry them.")
    assert book.notes == ("Its part b/x.xhtml is missing.",)


def test_a_locked_book_is_refused(refusal):
    lock = {"META-INF/encryption.xml": '<e><CipherReference URI="b/z.xhtml"/></e>'}
    assert "encrypted" in refusal("a.epub", zipped(BOOK | lock))


def test_slides_are_pages_with_their_notes(read):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Prices"
    paragraph = slide.placeholders[1].text_frame.paragraphs[0]
    for text in ("A pot is ", "9", "7 euros."):
        paragraph.add_run().text = text
    paragraph.runs[1].font._element.set("strike", "sngStrike")
    slide.notes_slide.notes_text_frame.text = "Cups are free."
    deck.slides.add_slide(deck.slide_layouts[6])
    deck.save(file := BytesIO())
    slides = read("a.pptx", file.getvalue())
    assert slides.text == "Prices\n\nA pot is 7 euros.\n\nCups are free."
    assert len(slides.layout.pages) == 2
    assert slides.notes[0].startswith("Slide 2 has no text")


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.epub", "a.txt.gz"])
def test_what_unpacks_past_the_limit_is_refused(refusal, monkeypatch, name):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 10_000)
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 10_000)
    words = b"tea " * 5000
    packed = gzip.compress(words) if name.endswith("gz") else zipped({"a.xml": words})
    assert "too large unpacked" in refusal(name, packed)
