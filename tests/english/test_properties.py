"""What holds however a request is worded. A refusal is never the same as an answer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmm_agent import LmmAgent, Table

from .corpus import ask, cases, check, plain

# A courtesy belongs to a message that is passed on as typed, and changes the reply to a greeting.
EVERY_CASE = [
    case
    for case in cases("**/*.txt")
    if not (case.outcome.startswith("proposed") and f'"{case.request}"' in case.outcome)
    and "How can I help" not in case.outcome
]
CALLS = [case for case in cases("tools/*.txt") if case.outcome.endswith(")")]
HR = next(case for case in EVERY_CASE if case.name == "hr")
PEOPLE = [row[1] for row in HR.rows[1:]]
EVERYDAY = next(case for case in CALLS if case.file.stem == "everyday")

OPENINGS = ["hey, {}", "Hi! {}", "Hello there, {}", "please, {}", "Quick question: {}"]
CLOSINGS = ["{}, please", "{}, thanks", "{}. Thank you!"]


def result(case, request):
    """What a request comes to, or ``None`` if it is refused and nothing is called."""
    answer, calls = ask(case.reworded(request))
    found = answer.table.rows if answer.table else answer.value
    return calls or (plain(found) if answer.answered else None)


def last(*requests, **options):
    agent = LmmAgent(**options)
    return [agent.ask_sync(request) for request in requests][-1]


def ends_in_free_text(case):
    """Whether a last "thanks" could be part of a message, or the value that is missing."""
    words = case.request.rstrip(".?!").split()
    return case.outcome.startswith("?") or (case in CALLS and f'{words[-1]}"' in case.outcome)


@settings(max_examples=300)
@given(st.sampled_from(EVERY_CASE), st.sampled_from(OPENINGS))
def test_a_greeting_changes_nothing(case, frame):
    check(case.reworded(frame.format(case.request)))


@settings(max_examples=300)
@given(
    st.sampled_from([case for case in EVERY_CASE if not ends_in_free_text(case)]),
    st.sampled_from(CLOSINGS),
)
def test_thanks_change_nothing(case, frame):
    check(case.reworded(frame.format(case.request.rstrip(".?"))))


@pytest.mark.parametrize("frame", [*OPENINGS, *CLOSINGS, "could you please tell me {}?"])
@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("what is the average price of tents", 150),
        ("what is 15% of 80", 12),
        ("what is my locker", "B9"),
    ],
)
def test_every_ability_takes_the_same_courtesies(frame, question, value):
    agent = LmmAgent()
    agent.ingest(Table(["item", "price"], [["tent", 100], ["tent", 200], ["stove", 30]]))
    agent.ask_sync("remember that my locker is B9")
    assert agent.ask_sync(frame.format(question)).value == value


@settings(max_examples=200)
@given(
    st.sampled_from([case for case in CALLS if case.request.split()[0] in case.outcome]),
    st.sampled_from(["don't {}", "do not {}", "never {}", "please don't {}", "no need to {}"]),
)
def test_a_denied_order_is_not_carried_out(case, frame):
    assert ask(case.reworded(frame.format(case.request)))[1] == []


EXCLUSIONS = [
    "someone other than {}", "anyone but {}", "everyone except {}", "everybody except for {}",
    "anyone apart from {}", "someone besides {}", "everyone excluding {}", "someone who is not {}",
    "the team, but not {}", "the team without {}", "all but {}", "someone instead of {}",
]  # fmt: skip


@pytest.mark.parametrize("who", EXCLUSIONS)
@pytest.mark.parametrize("frame", ["send an invite to {}", "invite {}", "look up the diary of {}"])
def test_whoever_is_excluded_is_not_acted_on(frame, who):
    people = []

    def send_invite(person: str):
        """Invite a person."""
        people.append(person)

    def get_diary(person: str):
        """Look up a person's diary."""
        people.append(person)

    last(frame.format("Ann"), tools=[send_invite, get_diary])
    assert people == ["Ann"]
    last(frame.format(who.format("Ann")), tools=[send_invite, get_diary])
    assert people == ["Ann"]


@settings(max_examples=120)
@given(
    st.sampled_from(
        ["how many employees {}", "which employees {}", "total salary of those who {}"]
    ),
    st.sampled_from(
        [
            ("are in Sales", "are not in Sales"),
            ("are in Sales", "aren't in Sales"),
            ("work in Berlin", "don't work in Berlin"),
            ("work in Berlin", "never work in Berlin"),
            ("work in Berlin", "work anywhere but Berlin"),
            ("work in Berlin", "work somewhere other than Berlin"),
            ("are remote", "are not remote"),
            ("are remote", "are non-remote"),
            ("are remote", "are no longer remote"),
            ("have a bonus", "have no bonus"),
            ("have a bonus", "are without a bonus"),
            ("are older than 45", "are no older than 45"),
            ("earn over 100000", "do not earn over 100000"),
            ("were hired in 2020", "were not hired in 2020"),
        ]
    ),
)
def test_a_negation_never_gives_the_same_answer(frame, conditions):
    said, denied = (result(HR, frame.format(condition)) for condition in conditions)
    assert said is not None
    assert said != denied


@pytest.mark.parametrize(
    ("fact", "question", "denied"),
    [
        ("I am allergic to nuts", "what am I allergic to?", "what am I not allergic to?"),
        ("I like jazz", "what do I like?", "what don't I like?"),
        ("I speak French", "what do I speak?", "what do I not speak?"),
        ("Priya likes coffee", "who likes coffee?", "who doesn't like coffee?"),
    ],
)
def test_a_fact_does_not_answer_its_negation(fact, question, denied):
    said, other = (last(f"remember that {fact}", asked) for asked in (question, denied))
    assert said.answered
    assert said.value != other.value


def pairs(values):
    return st.lists(values, min_size=2, max_size=2, unique=True)


@settings(max_examples=80)
@given(
    st.sampled_from(
        [
            "is {} older than {}",
            "does {} earn more than {}",
            "ratio of the salary of {} to the salary of {}",
            "who is older than {} and younger than {}",
        ]
    ),
    pairs(st.sampled_from(PEOPLE)),
)
def test_swapped_rows_never_give_the_same_answer(frame, people):
    one, other = (result(HR, frame.format(*order)) for order in (people, people[::-1]))
    shows_both = all(name in str(one) for name in people)  # and so gives no verdict
    assert one is None or shows_both or one != other


def test_how_much_more_has_a_direction():
    frame = "how much more does {} earn than {}"
    people = PEOPLE[:2]
    assert result(HR, frame.format(*people)) != result(HR, frame.format(*people[::-1]))


@pytest.mark.parametrize(
    ("frame", "values"),
    [
        ("copy {} to {}", ("a.txt", "b.txt")),
        ("make a copy at {} of {}", ("a.txt", "b.txt")),
        ("convert 20 {} to {}", ("USD", "EUR")),
        ("flights from {} to {} tomorrow", ("Oslo", "Rome")),
        ("flights to {} from {} tomorrow", ("Oslo", "Rome")),
        ("subtract {} from {}", (3, 10)),
        ("what percent of {} is {}", (50, 10)),
        ("how many {} in 3 {}", ("feet", "miles")),
    ],
)
def test_swapped_arguments_never_give_the_same_result(frame, values):
    one, other = (result(EVERYDAY, frame.format(*order)) for order in (values, values[::-1]))
    assert one is not None
    assert one != other


@pytest.mark.parametrize("verb", ["manages", "owes", "reports to", "works for", "likes"])
def test_a_fact_does_not_answer_with_its_roles_swapped(verb):
    assert last(f"remember that Ann {verb} Bob", f"who {verb} Bob?").answered
    assert not last(f"remember that Ann {verb} Bob", f"who {verb} Ann?").answered


YEAR_LIKE = st.sampled_from([900, 1500, 1999, 2024]) | st.integers(1000, 2100)


@given(
    st.sampled_from(
        [
            "how many crates weigh {} kg",
            "how many crates have a weight of {}",
            "how many crates weigh at least {} kg",
            "how many crates weigh over 5 and up to {}",
            "how many crates cost {}",
            "how many crates cost ${}",
        ]
    ),
    YEAR_LIKE,
)
def test_a_number_that_could_be_a_year_filters_as_any_other(frame, number):
    agent = LmmAgent()
    rows = [["A", number, number, "2024-01-05"], ["B", 3, 4, "1999-03-02"]]
    agent.ingest(Table(["crate", "weight (kg)", "cost", "shipped"], rows, name="crates"))
    assert agent.ask_sync(frame.format(number)).value == 1


@given(
    st.sampled_from(
        [
            "send {} to Maria",
            "set a timer for {} minutes",
            "cancel order {}",
            "convert {} USD to EUR",
            "book room Atlas for {} people tomorrow at 3pm",
        ]
    ),
    YEAR_LIKE,
)
def test_a_number_that_could_be_a_year_is_passed_as_any_other(frame, number):
    [(name, arguments)] = result(EVERYDAY, frame.format(900))
    wanted = [number if argument == 900 else argument for argument in arguments]
    assert result(EVERYDAY, frame.format(number)) == [(name, wanted)]


@given(YEAR_LIKE)
def test_a_number_that_could_be_a_year_is_calculated_and_kept_as_any_other(number):
    assert last(f"{number} kg in grams").value == number * 1000
    assert last(f"{number} - 12").value == number - 12
    assert last(f"note my rent is {number}", "how much is my rent?").value == str(number)
    assert not last(f"note my van weighs {number} kg", "when is my van?").answered
