from bisect import bisect_right
from concurrent.futures import ThreadPoolExecutor

import pytest

from lmm_agent.knowledge.document import read_file

FONTS = "".join(
    f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{name} "
    "/Encoding << /BaseEncoding /WinAnsiEncoding /Differences [1 /fi] >> >>"
    for name in ("Helvetica", "Helvetica-Bold", "Courier", "OpenSymbol")
)


def pdf(*pages, title="", trailer="", producer="", field=""):
    """A PDF of the given content streams."""
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    fields = f"{3 + 2 * len(pages)} 0 R" if field else ""
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [{fields}] >> >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
    ]
    for stream in pages:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R"
            f" /Resources << /Font << {FONTS} >> >> /Annots [{fields}] >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    objects += [field] if field else []
    objects.append(f"<< /Title ({title}) /Producer ({producer}) >>")
    trailer += f" /Info {len(objects)} 0 R"
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"trailer\n<< /Root 1 0 R /Size {len(objects) + 1} {trailer} >>\nstartxref\n{len(file)}"
    return f"{file}{table}{end}\n%%EOF".encode("cp1252")


def at(x, y, *lines, size=10, font="Helvetica"):
    return "".join(
        f"BT /{font} {size} Tf {x} {y - 1.2 * size * index} Td ({line}) Tj ET\n"
        for index, line in enumerate(lines)
    )


def test_lines_become_blocks(outline):
    page = (
        at(72, 720, "Kettles", size=18)
        + at(72, 690, "A well-known kettle is an exam-", "ple of a \x01ne and very well-")
        + at(72, 666, "known tool.")
        + at(72, 640, "Use", font="Helvetica-Bold")
        + at(72, 620, "• Fill it with water from the", "cold tap.", "• Boil.")
        + at(72, 570, "if dry:", font="Courier")
        + at(84, 558, "fill", font="Courier")
        + at(72, 520, "Part") + at(200, 520, "Price")
        + at(72, 505, "Lid") + at(200, 505, "4")
        + at(72, 470, "It costs 10") + at(119.5, 474, "3", size=6)
    )  # fmt: skip
    assert outline("a.pdf", pdf(page)) == [
        "heading 1: Kettles",
        "paragraph 0: A well-known kettle is an example of a fine and very well-known tool.",
        "heading 2: Use",
        "item 1: • Fill it with water from the cold tap.",
        "item 1: • Boil.",
        "code 0: if dry:\n  fill",
        "header_row 0: | Part | Price |",
        "row 0: | Lid | 4 |",
        "paragraph 0: It costs 10³",
    ]


def test_a_sentence_runs_over_pages_without_their_furniture(read):
    def page(number, text):
        header = at(72, 760, "Acme handbook") + at(72, 40, f"Part {'ABCD'[number - 1]}, {number}")
        return header + at(72, 700, text)

    pages = page(1, "Leave is granted by"), page(2, "the manager."), "", page(4, "Pay is monthly.")
    document = read("a.pdf", pdf(*pages))
    assert document.text == "Leave is granted by the manager.\n\nPay is monthly."
    places = [document.text.index(word) for word in ("Leave", "the manager", "Pay")]
    assert [bisect_right(document.layout.pages, place) for place in places] == [1, 2, 4]


def test_figures_at_the_same_place_on_every_page_stay(read):
    totals = ["Total 120", "Total 75", "Total 310"]
    pages = [
        at(72, 700, f"Shop {name}") + at(72, 60, t) for name, t in zip("ABC", totals, strict=True)
    ]
    text = read("a.pdf", pdf(*pages)).text
    assert all(total in text for total in totals)


LEFT = ["The river rises in the hills", "and runs down to the sea", "past many a farm and a"]
RIGHT = ["town where boats are built", "by hand from oak and ash", "as they always have been."]


@pytest.mark.parametrize(
    "page",
    [
        at(72, 700, *LEFT) + at(320, 700, *RIGHT),
        "".join(at(72, 700 - 12 * i, LEFT[i]) + at(320, 700 - 12 * i, RIGHT[i]) for i in range(3)),
    ],
    ids=["drawn down", "drawn across"],
)
def test_columns_are_read_one_after_the_other(read, page):
    assert read("a.pdf", pdf(page)).text == " ".join(LEFT + RIGHT)


@pytest.mark.parametrize(("declared", "title"), [("Tea", "Tea"), ("draft3.docx", "tea notes")])
def test_a_declared_title_counts_unless_it_is_a_file_name(read, declared, title):
    file = pdf(at(72, 700, "Steep it."), title=declared)
    assert read("tea_notes.pdf", file).title == title


def test_what_cannot_be_read_is_named(refusal):
    image = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
    key = "ab" * 32
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >> /ID [<00> <00>]"
    assert "no text" in refusal("a.pdf", pdf(image))
    assert "encrypted" in refusal("a.pdf", pdf(at(72, 700, "Secret."), trailer=lock))
    assert "damaged" in refusal("a.pdf", pdf(image)[:60])


def test_a_damaged_page_is_named_and_the_rest_are_read(read, refusal):
    whole = pdf(*(at(72, 700, f"{word} is brewed.") for word in ("Tea", "Coffee", "Mate")))
    document = read("a.pdf", whole.replace(b"5 0 obj", b"5 0 xyz"))
    assert document.text.split("\n\n") == ["Tea is brewed.", "Mate is brewed."]
    assert document.notes == ("Page 2: damaged, and so not read in full.",)
    assert "damaged" in refusal("a.pdf", whole.replace(b"/Count 3", b"/Count 999999"))
    assert "damaged" in refusal("a.pdf", pdf(at(72, 700, "Tea")).replace(b"3 0 obj", b"3 0 xyz"))


def test_threads_may_read_at_once(read):
    document = read("a.pdf", pdf(*[at(72, 700, *LEFT, *RIGHT)] * 3))
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(read_file, [document.id] * 20)) == {document}


def test_terms_stand_above_beside_or_before_their_descriptions(outline):
    page = (
        at(72, 700, "--time N", "--minutes N", font="Courier") + at(130, 676, "Sets the time.")
        + at(72, 655, "--hot", font="Courier") + at(130, 655, "Boils the water.")
        + at(72, 640, "-q", font="Courier") + at(130, 640, "Does not whistle.")
        + at(72, 610, "Deposit:", font="Helvetica-Bold") + at(116, 610, "Ten euros.")
        + at(72, 580, "To see the temperature of the water, call")
        + at(72, 568, "probe.read.", font="Courier") + at(86, 553, "Then pour it.")
    )  # fmt: skip
    assert outline("a.pdf", pdf(page)) == [
        "term 1: --time N",
        "term 1: --minutes N",
        "paragraph 1: Sets the time.",
        "term 1: --hot",
        "paragraph 1: Boils the water.",
        "term 1: -q",
        "paragraph 1: Does not whistle.",
        "term 1: Deposit:",
        "paragraph 1: Ten euros.",
        "paragraph 0: To see the temperature of the water, call probe.read.",
        "paragraph 0: Then pour it.",
    ]


def test_numbered_clauses_are_not_a_table(outline):
    page = (
        at(72, 700, "3.1") + at(110, 700, "The tenant pays the rent.")
        + at(72, 688, "3.2") + at(110, 688, "The owner mends the roof.")
    )  # fmt: skip
    assert outline("a.pdf", pdf(page)) == [
        "item 1: 3.1 The tenant pays the rent.",
        "item 1: 3.2 The owner mends the roof.",
    ]


@pytest.mark.parametrize(
    ("groups", "header"),
    [
        ((200, 320), "| | Tea Cup | Tea Pot | Rum Cup | Rum Pot |"),
        ((230, 350), "| | Tea Cup | Tea Pot | Rum Cup | Rum Pot |"),
        ((260, 380), "| | Tea Cup | Tea Pot | Tea Cup | Rum Pot |"),
        ((215, 365), "| | Cup | Pot | Cup | Pot |"),
    ],
    ids=["flush left", "centred", "uneven", "unclear"],
)
def test_a_column_is_named_by_all_its_header_lines(outline, groups, header):
    def row(y, places, texts):
        return "".join(at(x, y, text) for x, text in zip(places, texts.split(), strict=True))

    columns = (72, 200, 260, 320, 380)
    page = row(700, groups, "Tea Rum") + row(685, columns[1:], "Cup Pot Cup Pot")
    page += row(670, columns, "Inn 1 2 3 4") + row(655, columns, "Bar 5 6 7 8")
    assert outline("a.pdf", pdf(page))[-3] == f"header_row 0: {header}"


def test_symbols_and_strikes_are_read_as_they_are_shown(read):
    micro = "BT /Helvetica 10 Tf 72 700 Td (Add 5 ) Tj /OpenSymbol 10 Tf (m) Tj"
    page = (
        f"{micro} /Helvetica 10 Tf (l.) Tj ET\n" + at(72, 660, "9070 euros") + "72 663 11 0.5 re f"
    )
    assert read("a.pdf", pdf(page)).text == "Add 5 μl.\n\n70 euros"


def test_a_space_that_is_set_as_a_wide_step_is_kept(read):
    page = "BT /Helvetica 10 Tf 72 700 Td (the) Tj 2.8 Tc (yb) Tj 0 Tc [280 (oil)] TJ ET"
    assert read("a.pdf", pdf(page, producer="GPL Ghostscript")).text == "they boil"


def test_a_filled_field_follows_its_label(read):
    field = "<< /Subtype /Widget /FT /Tx /T (f1) /V (Oolong) /Rect [130 695 250 712] >>"
    file = pdf(at(72, 700, "Blend: ________"), field=field)
    assert read("a.pdf", file).text == "Blend: Oolong"


def test_serial_numbers_stay_and_pages_without_text_are_reported(read):
    pages = [at(72, 760, f"Receipt no. {n}") + at(72, 600, f"Sold {n} pots.") for n in (1, 2, 3)]
    document = read("a.pdf", pdf(*pages, "", ""))
    assert all(f"Receipt no. {n}" in document.text for n in (1, 2, 3))
    assert document.notes[0].startswith("Pages 4-5 have no text")
