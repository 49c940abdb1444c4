import gzip

import pytest

SOURCE = r""".TH BREW 1
.SH NAME
brew \- make tea
.SH OPTIONS
.TP
.BR \-t ", " \-\-time =\fIN\fP
Steep for N minutes at a well-known temperature.
"""
MDOC = """\
.Dd May 1, 2024
.Dt BREW 1
.Sh NAME
.Nm brew
.Nd make tea
.Sh OPTIONS
.Bl -tag -width Ds
.It Fl t , Fl -time Ns = Ns Ar N
Steep for N minutes at a well-known temperature.
.El
"""
PRINTED = """\
BREW(1)            General Commands Manual            BREW(1)

N\bNA\bAM\bME\bE
       brew - make tea

OPTIONS
       -t, --time=N
              Steep  for  N  minutes  at a well-known tempera‐
              ture.

Tea 1.0                   May 2024                    BREW(1)
"""


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("brew.1", SOURCE),
        ("brew.1.gz", gzip.compress(SOURCE.encode())),
        ("b.1", MDOC),
        ("b.txt", PRINTED),
    ],
    ids=["man", "gzipped", "mdoc", "printed"],
)
def test_every_form_of_a_page_reads_alike(outline, read, name, page):
    assert outline(name, page)[2:] == [
        "heading 1: OPTIONS",
        "term 1: -t, --time=N",
        "paragraph 1: Steep for N minutes at a well-known temperature.",
    ]
    assert read(name, page).title == "brew(1)"


def test_a_page_that_only_names_another_says_so(refusal):
    assert "man1/brew.1" in refusal("steep.1", ".so man1/brew.1\n")


@pytest.mark.parametrize(
    ("broken", "whole"),
    [("sin‐|gle-cup", "single-cup"), ("left-|handed", "left-handed"), ("tea‐|pot", "teapot")],
)
def test_only_the_formatters_hyphens_are_dropped(read, broken, whole):
    words = broken.replace("|", "\n" + " " * 14)
    page = PRINTED.replace("ture.", f"ture in a {words} urn.")
    assert read("a.txt", page).text.endswith(f"temperature in a {whole} urn.")
