"""Every reading of a span, and what is no reading at all."""

import pytest

from lmm_agent.language import wordlists
from lmm_agent.language.annotator import AMOUNTS, MOMENTS, SpanKind, annotate
from lmm_agent.language.unit_registry import unit_sizes


def readings(text, **options):
    """Each span as "kind text", with "?" after a doubtful one."""
    spans = annotate(text, **options)
    return {f"{s.kind} {text[s.start : s.end]}{'?' * s.is_doubtful}" for s in spans}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("built in 1850", {"date 1850", "number 1850?"}),
        ("it weighs 1850", {"date 1850?", "number 1850"}),
        ("it weighs 1850 kg", {"quantity 1850 kg"}),
        ("a fee of 5 pounds", {"quantity 5 pounds", "money 5 pounds"}),
        ("raised $4MM", {"money $4MM"}),
        ("on 9 May", {"date 9 May", "number 9?"}),
        ("5 to 7 kg", {"number 5", "quantity 7 kg", "quantity 5 to 7 kg"}),
    ],
)
def test_every_reading_is_kept(text, expected):
    assert readings(text, kinds=AMOUNTS | MOMENTS) == expected


@pytest.mark.parametrize(
    "text",
    ["We may march on", "I second that", "a second opinion", "the other one", "the sun is out"],
)
def test_ordinary_words_are_no_amounts_or_dates(text):
    assert not readings(text, kinds=AMOUNTS | MOMENTS)


def test_identifiers_names_and_quotations():
    kinds = {SpanKind.IDENTIFIER, SpanKind.NAME, SpanKind.QUOTATION}
    found = readings('ask Ada Byron to set work_mem to "very high"', kinds=kinds)
    assert found == {"name Ada Byron", "identifier work_mem", "quotation very high"}


def test_the_sizes_of_units_are_those_of_pint():
    assert wordlists.table("unit_sizes") == unit_sizes()
