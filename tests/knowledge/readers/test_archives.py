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


@pytest.mark.parametrize(
    ("changed", "note"),
    [
        ({"b/x.xhtml": b"\x89PNG\0\0\0"}, "b/x.xhtml is damaged, and so not read in full"),
        ({"b/book.opf": BOOK["b/book.opf"].replace('id="x"', 'id="y"')}, "x is missing"),
        ({"b/book.opf": BOOK["b/book.opf"].replace('href="x.xhtml"', "")}, "x is missing"),
    ],
)
def test_a_damaged_page_of_a_book_is_named_and_the_rest_is_read(read, changed, note):
    book = read("a.epub", zipped(BOOK | changed))
    assert (book.text, book.notes) == ("Leaves\n\nPick them.\n\nDry them.", (f"Its part {note}.",))


def test_a_book_without_its_pages_is_damaged(refusal):
    bare = {name: text for name, text in BOOK.items() if not name.endswith("xhtml")}
    assert "damaged" in refusal("a.epub", zipped(bare))


def test_cards_on_a_slide_are_read_one_after_the_other(read):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for row in range(3):
        for column, name in enumerate("ABC"):
            shapes.add_textbox(100 * column, 100 * row, 90, 90).text = f"{name}{row}"
    deck.save(file := BytesIO())
    assert " ".join(read("a.pptx", file.getvalue()).text.split()) == "A0 A1 A2 B0 B1 B2 C0 C1 C2"


def deck_with(old, new, *, count):
    """Slides with a title and a box, the first of which has ``new`` for ``old`` in its XML."""
    deck = pptx.Presentation()
    for number in range(1, count + 1):
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        slide.shapes.title.text = f"Topic {number}"
        box = slide.shapes.add_textbox(5, 6, 7, 8).text_frame
        box.text, box.paragraphs[0].level = f"Words {number}.", 1
    deck.save(file := BytesIO())
    with ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    first = "ppt/slides/slide1.xml"
    return zipped(parts | {first: parts[first].replace(old, new)})


@pytest.mark.parametrize(
    ("old", "new"), [(b'x="5"', b'x="a"'), (b'lvl="1"', b'lvl=""'), (b' cy="8"', b"")]
)
def test_a_damaged_slide_is_named_and_the_rest_are_read(read, old, new):
    slides = read("a.pptx", deck_with(old, new, count=2))
    assert slides.text.endswith("Topic 2\n\nWords 2.")
    assert slides.notes == ("Slide 1: damaged, and so not read in full.",)


def test_a_deck_with_no_slide_that_can_be_read_is_damaged(refusal):
    assert "damaged" in refusal("a.pptx", deck_with(b'x="5"', b'x="a"', count=1))


@pytest.mark.parametrize("name", ["a.pptx", "a.epub"])
def test_a_file_that_is_cut_short_is_damaged(refusal, name):
    whole = zipped(BOOK) if name == "a.epub" else deck_with(b"", b"", count=1)
    for end in range(1, len(whole), len(whole) // 20):
        assert "damaged" in refusal(name, whole[:end])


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
