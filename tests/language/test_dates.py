from datetime import UTC, date, datetime, time, timedelta

import pytest

from lmm_agent.language.dates import find_dates, find_durations

NOW = datetime(2024, 3, 13, 10, 0)  # a Wednesday


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("2024-03-05", date(2024, 3, 5)),
        ("2024-03-05T14:30:00Z", datetime(2024, 3, 5, 14, 30, tzinfo=UTC)),
        ("2024-03-05 14:30", datetime(2024, 3, 5, 14, 30)),
        ("5 March 2023", date(2023, 3, 5)),
        ("Tuesday, March 5th, 2024", date(2024, 3, 5)),
        ("15th October,2023", date(2023, 10, 15)),
        ("March 5th", date(2024, 3, 5)),
        ("the twenty-first of June", date(2024, 6, 21)),
        ("25/12/2024", date(2024, 12, 25)),
        ("12/25/24", date(2024, 12, 25)),
        ("tomorrow at 3pm", datetime(2024, 3, 14, 15)),
        ("9:30 a.m. on Friday", datetime(2024, 3, 15, 9, 30)),
        ("tonight at 8", datetime(2024, 3, 13, 20)),
        ("the day after tomorrow", date(2024, 3, 15)),
        ("next Friday", date(2024, 3, 15)),
        ("next Wednesday", date(2024, 3, 20)),
        ("last Friday", date(2024, 3, 8)),
        ("Friday next week", date(2024, 3, 22)),
        ("in two days", date(2024, 3, 15)),
        ("3 days ago", date(2024, 3, 10)),
        ("a month from now", date(2024, 4, 13)),
        ("in half an hour", datetime(2024, 3, 13, 10, 30)),
        ("in 24 hours", datetime(2024, 3, 14, 10)),
        ("noon", time(12)),
        ("12am", time(0)),
        ("quarter to six in the evening", time(17, 45)),
    ],
)
def test_moments(written, value):
    text = f"see {written}, please"
    (moment,) = find_dates(text, now=NOW)
    assert (text[moment.start : moment.end], moment.value) == (written, value)


@pytest.mark.parametrize(
    ("text", "precision", "first", "last"),
    [
        ("February 2024", "month", "2024-02-01", "2024-02-29"),
        ("in May", "month", "2024-05-01", "2024-05-31"),
        ("last June", "month", "2023-06-01", "2023-06-30"),
        ("in 2019", "year", "2019-01-01", "2019-12-31"),
        ("last week", "day", "2024-03-04", "2024-03-10"),
        ("next quarter", "month", "2024-04-01", "2024-06-30"),
        ("the last 7 days", "day", "2024-03-06", "2024-03-13"),
    ],
)
def test_periods(text, precision, first, last):
    (moment,) = find_dates(text, now=NOW)
    assert (moment.precision, str(moment.first), str(moment.last)) == (precision, first, last)


@pytest.mark.parametrize(
    "text",
    ["you may march", "the sun sat", "2000 people", "in 2000 km", "30 February 2024", "25:61"],
)
def test_what_is_no_date(text):
    assert find_dates(text, now=NOW) == []


def test_day_and_month_in_either_order_are_flagged_until_settled():
    (guess,) = find_dates("03/04/2024", now=NOW)
    (settled,) = find_dates("03/04/2024", now=NOW, day_first=True)
    assert guess.ambiguous
    assert (settled.value, settled.ambiguous) == (date(2024, 4, 3), False)


def test_prefer_picks_the_year():
    assert find_dates("5 March", now=NOW, prefer="future")[0].value == date(2025, 3, 5)
    assert find_dates("5 June", now=NOW, prefer="past")[0].value == date(2023, 6, 5)


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("90 minutes", 90),
        ("an hour and a half", 90),
        ("one and a half hours", 90),
        ("2 hours and 15 mins", 135),
        ("half an hour", 30),
    ],
)
def test_durations(text, minutes):
    (found,) = find_durations(text)
    assert (found.start, found.end, found.value) == (0, len(text), timedelta(minutes=minutes))


def test_months_follow_the_calendar():
    assert find_durations("a month")[0].after(date(2024, 1, 31)) == date(2024, 2, 29)
