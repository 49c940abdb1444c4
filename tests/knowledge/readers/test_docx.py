from io import BytesIO

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from lmm_agent.knowledge.readers import archives as reader


def saved(document):
    document.save(file := BytesIO())
    return file.getvalue()


def test_the_body_is_read_in_order(outline, read):
    document = docx.Document()
    document.add_heading("Kettles", 0)
    document.add_heading("Use", 2)
    document.add_paragraph("Fill it.", "List Number")
    document.add_paragraph("Boil.", "List Number")
    document.add_paragraph("Mind the steam.", "List Bullet")
    table = document.add_table(3, 2)
    for index, text in enumerate(["Part", "Price", "Lid", "4", "", "6"]):
        table.cell(*divmod(index, 2)).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    document.add_paragraph().add_run("Care").bold = True
    document.add_paragraph("It holds 10").add_run("3").font.superscript = True
    document.add_table(1, 1).cell(0, 0).text = "A boxed note."
    assert outline("a.docx", saved(document)) == [
        "heading 1: Kettles",
        "heading 2: Use",
        "item 1: 1. Fill it.",
        "item 1: 2. Boil.",
        "item 1: - Mind the steam.",
        "header_row 0: | Part | Price |",
        "row 0: | Lid | 4 |",
        "row 0: | Lid | 6 |",
        "heading 6: Care",
        "paragraph 0: It holds 10³",
        "paragraph 0: A boxed note.",
    ]
    assert read("a.docx", saved(document)).title == "Kettles"


def test_tracked_changes_are_accepted_inside_content_controls(read):
    document = docx.Document()
    control = f"""<w:sdt {nsdecls("w")}><w:sdtContent><w:p>
        <w:r><w:t xml:space="preserve">The fee is </w:t></w:r>
        <w:del><w:r><w:delText>ten</w:delText></w:r></w:del>
        <w:ins><w:hyperlink><w:r><w:t>twelve</w:t></w:r></w:hyperlink></w:ins>
        <w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>
    </w:p></w:sdtContent></w:sdt>"""
    document.element.body.insert(0, parse_xml(control))
    assert read("a.docx", saved(document)).text == "The fee is twelve"


def test_what_cannot_be_read_is_named(refusal, monkeypatch):
    blank, compound = saved(docx.Document()), b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
    assert "empty" in refusal("a.docx", blank)
    assert "damaged" in refusal("a.docx", blank[: len(blank) // 2])
    assert "encrypted" in refusal("a.docx", compound + "EncryptedPackage".encode("utf-16-le"))
    assert ".doc format" in refusal("a.docx", compound)
    monkeypatch.setattr(reader, "MAX_UNPACKED_BYTES", len(blank))
    assert "too large unpacked" in refusal("a.docx", blank)
