"""Numbers, dates and units mean the same to every ability. Phrasings are separated by "|"."""

import inspect
from datetime import UTC, date, datetime, time
from functools import wraps
from zoneinfo import ZoneInfo

import pytest

from lmm_agent import LmmAgent, LmmError

NEW_YORK = ZoneInfo("America/New_York")  # forward on 14 March 2027, and back on 7 November
NOW = datetime(2027, 2, 9, 10, tzinfo=NEW_YORK)  # a Tuesday


def reserve_studio(start: datetime, end: datetime):
    "Reserve the studio."


def rent_van(start: date, end: date):
    "Rent a van."


def get_revenue(start: date, end: date):
    "Get the revenue for a period."


def get_tide(day: date):
    "Get the tide."


def start_oven(when: datetime):
    "Start the oven."


def book_taxi(day: date, at: time):
    "Book a taxi."


def enrol_member(birth_date: date):
    "Enrol a member."


def pause_music(minutes: float):
    "Pause the music."


def delay_train(hours: int, minutes: int):
    "Delay the train."


def load_crate(weight_kg: float):
    "Load a crate."


def credit_account(account_id: int, amount: float = 0):
    """Credit an account.

    Args:
        amount: Euros to credit.
    """


def called(function, turns, now=NOW):
    """The arguments of each call, as text, and the last answer. " / " separates the turns."""
    made = []

    @wraps(function)
    def record(*args, **kwargs):
        given = inspect.signature(function).bind(*args, **kwargs).args
        made.append(", ".join(f"{v:.10g}" if isinstance(v, float) else str(v) for v in given))
        return "done"

    agent = LmmAgent(tools=[record], clock=lambda: now)
    chat = agent.conversation()
    request = f"{function.__name__.replace('_', ' the ')} {turns}"
    return made, [agent.ask_sync(turn, conversation=chat) for turn in request.split(" / ")][-1]


def each(*rows):
    return [(*head, said) for *head, phrasings in rows for said in phrasings.split("|")]


CALLS = each(
    (
        reserve_studio,
        "2027-02-12 11:00:00, 2027-02-12 13:00:00",
        "on Friday from 11am to 1pm|on Friday between 11 and 1pm|from 11 to 1pm on 12 February",
    ),
    (reserve_studio, "2027-02-10 08:00:00, 2027-02-10 12:00:00", "from 8am to noon"),
    (reserve_studio, "2027-02-09 22:00:00, 2027-02-10 02:00:00", "tonight from 10pm to 2am"),
    (rent_van, "2027-05-06, 2027-05-09", "6-9 May|from May 6 to 9|from 6 May until 9 May"),
    (rent_van, "2027-12-30, 2028-01-03", "from 30 December to 3 January"),
    (rent_van, "2027-02-13, 2027-02-15", "from Saturday to Monday"),
    (get_revenue, "2027-02-01, 2027-02-28", "from 1 February to 28 February|from 1 to 28 Feb"),
    (get_revenue, "2026-11-01, 2027-01-31", "from November to January|from 1 Nov to 31 Jan"),
    (get_tide, "2027-02-02", "on 2 February"),
    (get_tide, "2027-12-20", "on 20 December"),
    (start_oven, "2027-02-10 02:00:00", "at 2am tonight|tonight at 2|in 16 hours"),
    (start_oven, "2027-02-10 00:00:00", "at midnight tonight|tonight at 12"),
    (start_oven, "2027-11-07 01:30:00-05:00", "on 7 November at 1:30am / 2027-11-07T01:30-05:00"),
    (enrol_member, "1961-06-23", "born 23/6/61|born 23-06-61|born 23 June 61|born June 23, '61"),
    (enrol_member, "1931-06-23", "born 23/6/31|please / 23/6/31"),
    (enrol_member, "2009-06-23", "born 23/6/09"),
    (
        pause_music,
        "135",
        "for two hours and a quarter|for 2 hours and 15 minutes|for 2h15|for 2.25 hours",
    ),
    (delay_train, "2, 15", "by 2 hours and 15 minutes"),
    (load_crate, "1800", "weighing 1800 kg|weighing 1.8 tonnes"),
    (load_crate, "3.25", "weighing 3 kg 250 g|weighing 3250 g"),
    (credit_account, "77, 3000000", "77 with €3MM|77 with 3 million euros|77 with €3m"),
)
NO_CALLS = each(
    (get_tide, "is a Friday, not a", "on Monday 12 February|on 12 Feb 2027 (Sunday)"),
    (start_oven, "is a Wednesday, not a Friday", "tomorrow (Friday) at 9am"),
    (rent_van, "ends before it starts", "from 20 May to 12 May"),
    (reserve_studio, "ends before it starts", "tomorrow from 5pm to 3pm"),
    (start_oven, "no 02:30 on 14 March 2027", "on 14 March at 2:30am"),
    (book_taxi, "no 02:30 on 14 March 2027", "on 14 March at 2:30am"),
    (start_oven, "comes twice", "on 7 November at 1:30am"),
    (get_tide, "1960 or in 2060", "on 23/6/60"),
    (enrol_member, "has no year", "born on 23 June"),
    (credit_account, "is not in EUR", "77 with $40"),
)


@pytest.mark.parametrize(("function", "arguments", "said"), CALLS)
def test_a_tool_gets_the_value(function, arguments, said):
    made, answer = called(function, said)
    assert made == [arguments], answer.text


@pytest.mark.parametrize(("function", "reason", "said"), NO_CALLS)
def test_a_tool_asks_about_what_cannot_be(function, reason, said):
    made, answer = called(function, said)
    assert not made
    assert reason in answer.text


@pytest.mark.parametrize("said", ["credit my 3 accounts", "credit me 40", "credit the other one"])
def test_a_count_a_sum_or_a_pronoun_is_no_identifier(said):
    assert not LmmAgent(tools=[credit_account]).ask_sync(said).answered


def test_hours_that_end_in_the_repeated_hour_keep_their_offset():
    night = datetime(2027, 11, 7, 0, 30, tzinfo=NEW_YORK)
    assert called(start_oven, "in 1 hour", night)[0] == ["2027-11-07 01:30:00-04:00"]
    assert called(start_oven, "in 2 hours", night)[0] == ["2027-11-07 01:30:00-05:00"]


@pytest.mark.parametrize(
    ("value", "said"),
    each(
        (7, "how many hours from 13 March at 10pm to 14 March at 6am"),
        (9, "how many hours between 6 November 10pm and 7 November 6am"),
        (8, "how many hours from 10pm to 6am"),
        (2, "how many days from 13 March to 15 March"),
        (datetime(2027, 3, 14, 7), "8 hours after 13 March at 10pm"),
        (datetime(2027, 3, 14, 22), "1 day after 13 March at 10pm"),
        (105, "an hour and three quarters in minutes|convert 1 hour 45 minutes to minutes"),
        (21, "10 dollars and 50 cents times 2"),
        (None, "how many days until Monday 12 February|2 hours after 14 March at 2:30am"),
    ),
)
def test_maths(value, said):
    assert LmmAgent(clock=lambda: NOW).ask_sync(said).value == value


@pytest.fixture(scope="module")
def boats(tmp_path_factory):
    path = tmp_path_factory.mktemp("quantities") / "boats.csv"
    path.write_text(
        "boat,weight_kg,year,price,launched,voyage_minutes,tank_litres\n"
        "Auk,1998,2004,$4000000,2026-06-15,135,40\n"
        "Brant,700,1998,$90000,2026-06-03,45,200\n"
        "Coot,2600,2011,$250000,2026-07-20,100,75\n"
    )
    agent = LmmAgent(clock=lambda: NOW)
    agent.ingest(path)
    return agent


@pytest.mark.parametrize(
    ("name", "said"),
    each(
        ("Auk", "weighs 1998 kg|weighs 1.5-2 tonnes|weighs between 1000 and 2000 kg"),
        ("Auk", "has a price over $3MM|has a voyage over 2 hours and 5 minutes"),
        ("Auk", "has a voyage over an hour and three quarters|was launched on Monday 15 June"),
        ("Brant", "is from 1998|weighs less than 150 stone|has a tank over 30 gallons"),
        ("Brant", "was launched 1-5 June|was launched from 1 to 5 June 2026"),
        ("Coot", "weighs more than 80000 ounces|weighs over 2.5 tonnes"),
        ("Coot", "was launched from July to February|was launched from 1 July to 5 January"),
        (None, "was launched on Friday 15 June|was launched on Friday 15 June 2026"),
        (None, "has a price over 3 million euros|has a tank over 30 kg"),
    ),
)
def test_tables(boats, name, said):
    answer = boats.ask_sync(f"which boat {said}")
    assert (answer.table.rows[0][0] if answer.answered else None) == name, answer.text
    assert not answer.answered or len(answer.table.rows) == 1


@pytest.mark.parametrize(
    ("first", "at"),
    each(
        (datetime(2027, 2, 10, 14, tzinfo=UTC), "9:00|09:00|9am|tomorrow at 9:00|in 23 hours"),
        (datetime(2027, 2, 10, 7, tzinfo=UTC), "2:00|2am tonight"),
    ),
)
def test_a_job_is_set_for_the_time(first, at):
    assert LmmAgent(clock=lambda: NOW).schedule("What is 2 + 2?", at=at).next_time == first


@pytest.mark.parametrize("at", ["Monday 12 February at 9am", "tomorrow at 9", "03/04/2028 9:00"])
def test_a_job_is_not_set_for_a_doubtful_time(at):
    with pytest.raises(LmmError, match=r"not a Monday|two ways"):
        LmmAgent(clock=lambda: NOW).schedule("What is 2 + 2?", at=at)
