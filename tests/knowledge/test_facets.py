import os
from datetime import datetime

import pytest

from lmm_agent import Document, LmmAgent


def contract(days, rent):
    return f"# Lease\n\nThe notice period is {days} days.\n\nThe monthly rent is {rent} euros.\n"


FILES = {
    "contracts/2023/mill.md": (contract(30, 800), "2023-02-01"),
    "contracts/2024/barn.md": (contract(60, 900), "2025-06-01"),
    "contracts/shed_2025-01-15.txt": (contract(90, 950), "2025-01-15"),
    "policies/leave.md": (
        "---\nauthor: Ann Lee\nstatus: draft\ntags: [people, time off]\nupdated: 2025-04-02\n---\n"
        "# Leave\n\nThe notice period for leave is 2 weeks.\n",
        "2020-01-01",
    ),
    "policies/travel.md": (
        '+++\nauthor = "Bo"\nstatus = "final"\ndate = 2024-11-05\n+++\n'
        "# Travel\n\nTravel is booked by the office.\n",
        "2025-02-28",
    ),
    "policies/pets.md": (
        "---\nauthor: [unclosed\n---\n# Pets\n\nDogs are welcome.\n",
        "2025-03-01",
    ),
    "library/hours.md": ("# Hours\n\nThe doors open at 9 am.\n", "2022-01-01"),
    "food.md": ("# Food\n\nCoffee is allowed in the library.\n", "2022-01-01"),
}


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    root = tmp_path_factory.mktemp("contracts-2019") / "office"
    for name, (text, day) in FILES.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        os.utime(path, (datetime.fromisoformat(f"{day} 12:00").timestamp(),) * 2)
    agent = LmmAgent(clock=lambda: datetime(2025, 6, 10, 9))
    agent.ingest(root)
    return agent


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("Which policies changed since March?", "leave pets"),
        ("what policies have been updated after March?", "leave"),
        ("Please list the policies modified before 1 March 2025.", "travel"),
        ("Which policies were changed between February and March?", "pets travel"),
        ("Which documents changed in the last 30 days?", "barn"),
        ("Which files changed this month?", "barn"),
        ("Which policies changed in 2019?", ""),
        ("Which contracts are from 2023?", "mill"),
        ("Which contracts are dated January 2025?", "shed_2025-01-15"),
        ("List the 2024 documents", "barn travel"),
        ("Which policies are drafts?", "leave"),
        ("Which documents are tagged time off?", "leave"),
        ("Which policies were written by Ann?", "leave"),
        ("show me documents whose status is final", "travel"),
        ("Which policies by Bo changed since March?", ""),
        ("Which files are in the library folder?", "hours"),
        ("Which contracts are text files?", "shed_2025-01-15"),
    ],
)
def test_documents_are_listed_by_their_facets(agent, question, names):
    answer = agent.ask_sync(question)
    assert answer.answered, answer.text
    assert [os.path.splitext(os.path.basename(id_))[0] for id_ in answer.value] == names.split()  # noqa: PTH119, PTH122


def test_they_are_counted_and_come_as_a_table(agent):
    assert agent.ask_sync("How many contracts are there?").value == 3
    table = agent.ask_sync("Which policies are drafts?").table
    row = dict(zip(table.header, *table.rows, strict=True))
    assert (row["folder"], row["type"], row["author"]) == ("office/policies", "md", "Ann Lee")


def test_a_document_whose_date_is_too_vague_is_left_out_and_said_to_be(agent):
    answer = agent.ask_sync("Which contracts are dated after June 2024?")
    assert len(answer.value) == 1
    assert "exact date: 1 document" in answer.text


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("In the 2024 contracts, what is the notice period?", "60 days"),
        ("in the 2023 contract what is the notice period", "30 days"),
        ("What is the notice period in the contracts from 2025?", "90 days"),
        ("What is the notice period according to the draft policies?", "2 weeks"),
        ("In the policies, what is the notice period?", "2 weeks"),
        ("In the mill contract, what is the monthly rent?", "800"),
        ("Is coffee allowed in the library?", "Coffee is allowed"),
    ],
)
def test_a_question_is_put_only_to_the_documents_that_it_picks(agent, question, said):
    answer = agent.ask_sync(question)
    assert (said in answer.text, len(answer.evidence)) == (True, 1), answer.text


@pytest.mark.parametrize(
    "question",
    [
        "In the 2021 contracts, what is the notice period?",
        "In the 2024 contracts, who books travel?",
        "In the policies, what is the monthly rent?",
        "Which policies have not changed since March?",
        "Which policies changed since the merger?",
        "Which policies were written by Cy?",
        "List the office mills",
    ],
)
def test_no_other_document_stands_in_and_no_word_is_dropped(agent, question):
    assert not agent.ask_sync(question).answered


def test_a_follow_up_keeps_the_documents_or_the_question(agent):
    talk = agent.conversation()
    turns = {
        "In the 2024 contracts, what is the notice period?": "60 days",
        "And the monthly rent?": "900",
        "In the 2023 contracts, what is the monthly rent?": "800",
        "And in the 2025 contracts?": "950",
        "When do the doors open?": "9 am",
    }
    for question, said in turns.items():
        assert said in agent.ask_sync(question, conversation=talk).text


def test_facets_follow_what_is_ingested():
    agent = LmmAgent()
    for count, year in enumerate((2023, 2024), 1):
        text = f"---\r\ntype: memo\r\ndate: 3 May {year}\r\n---\r\nAll is well."
        agent.ingest(Document(id=f"note{count}", text=text))
        assert agent.ask_sync("How many memos are dated since April 2023?").value == count


def test_documents_that_differ_each_have_their_say():
    agent = LmmAgent()
    terms = {"Acme 2024": 30, "Borealis 2024": 14, "Cirrus 2022": 7}
    for name, days in terms.items():
        text = f"Payment is due within {days} days."
        agent.ingest(Document(id=f"Signed contracts/{name}.txt", text=text))
    answer = agent.ask_sync("In the 2024 contracts, when is payment due?")
    assert ("30 days" in answer.text, "14 days" in answer.text) == (True, True)
    assert sorted(e.source[17:-4] for e in answer.evidence) == list(terms)[:2]


@pytest.mark.parametrize("question", ["Who won the cup in 1905?", "In 1905, who won the cup?"])
def test_a_bare_date_picks_no_documents(question):
    with LmmAgent() as agent:
        agent.ingest(
            Document(id="cup", text="Edda Lind won the cup in 1905."),
            Document(id="minutes-2024.md", text="The hall was painted."),
        )
        assert agent.ask_sync(question).value == "Edda Lind"
