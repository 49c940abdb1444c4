from io import BytesIO

import docx
import pytest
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


def with_body(xml):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w', 'm')}>{xml}</w:p>"))
    return saved(document)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


HALF = "<m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den>"


@pytest.mark.parametrize(
    ("xml", "shown"),
    [
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("l"), "5 μl"),
        (run("Paid ") + '<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>', "Paid ✓"),
        (run("Pay ") + run("9", "<w:dstrike/>") + run("7", '<w:strike w:val="0"/>'), "Pay 7"),
        (run("10") + run("-6", '<w:position w:val="8"/><w:sz w:val="16"/>'), "10⁻⁶"),
        (run("CO") + run("2", '<w:vertAlign w:val="subscript"/>'), "CO₂"),
        (run("Add ") + f"<m:oMath><m:f>{HALF}</m:f></m:oMath>", "Add 1/2"),
    ],
)
def test_a_run_is_read_as_it_is_shown(read, xml, shown):
    assert read("a.docx", with_body(xml)).text == shown


def test_entries_are_found_by_style_weight_and_label(outline):
    document = docx.Document()
    document.styles.add_style("Definition Term", 1)
    document.add_paragraph("Urn", "Definition Term")
    document.add_paragraph("A large pot.")
    for bold, rest in [("Deposit:", " Ten euros."), ("Q:", " Is it hot?"), ("A:", " Yes.")]:
        paragraph = document.add_paragraph()
        paragraph.add_run(bold).bold = True
        paragraph.add_run(rest)
    assert outline("a.docx", saved(document)) == [
        "term 1: Urn",
        "paragraph 1: A large pot.",
        "term 1: Deposit:",
        "paragraph 1: Ten euros.",
        "term 1: Q: Is it hot?",
        "paragraph 1: A: Yes.",
    ]
