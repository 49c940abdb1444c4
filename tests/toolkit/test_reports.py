import pickle
import sqlite3
from statistics import fmean

import pytest

from lmm_agent import Document, LmmAgent, LmmError, Table, TextPredictor, tool

HEADER = ["customer", "region", "year", "revenue"]
ROWS = [
    ("ann", "North", 2022, 100),
    ("bob", "North", 2023, 250),
    ("ann", "South", 2023, 40),
    ("cyd", "South", 2024, 75),
    ("bob", "West", 2024, 900),
    ("ann", "North", 2024, 310),
]
BEES = """# Bees

Bees live in colonies of many thousands. They never sleep in the open. A queen lays all the eggs.

Workers gather nectar from spring to autumn. Drones have no sting at all.

Never do any of these:

- Open the bees' hive in a frost.

Honey keeps for years in a sealed jar. A colony swarms when its hive is crowded.

# Wasps

Wasps build their nests from paper.
"""
PLAIN = "We go up to the top of a big hill and sit in the sun. It is a hot day, so we nap a bit."
ORNATE = (
    "Considerable uncertainty surrounds contemporary institutional arrangements, notwithstanding "
    "numerous thoughtful proposals concerning structural improvements throughout government."
)


@pytest.fixture
def agent():
    agent = LmmAgent()
    agent.ingest(Table(HEADER, ROWS, name="sales"), Document(id="insects.md", text=BEES))
    return agent


@pytest.mark.parametrize(
    ("prompt", "count"),
    [
        ("write a short report on sales", 3),
        ("Could you write me a brief sales report, please?", 3),
        ("Write a report about revenue", 5),
        ("Summarize sales in two sentences.", 2),
        ("a 4-sentence overview of sales", 4),
        ("Write a sentence about sales", 1),
    ],
)
def test_a_report_has_the_asked_number_of_findings(agent, prompt, count):
    report = agent.generate_sync(prompt)
    assert (report.kind, len(report.sentences), report.is_short) == ("table", count, False)
    assert "1675" in report.sentences[0].text
    assert all("Read as" in sentence.basis for sentence in report.sentences)


def test_words_and_characters_are_met_with_the_fewest_sentences(agent):
    report = agent.generate_sync("write 40 words on sales")
    assert len(report.split()) - len(report.sentences[-1].text.split()) < 40 <= len(report.split())
    report = agent.generate_sync("sales", length=200)
    assert len(report) >= 200 > sum(len(sentence.text) for sentence in report.sentences[:-1])


@pytest.mark.parametrize("style", ["", PLAIN, ORNATE])
def test_the_figures_are_right_in_any_style(agent, style):
    report = agent.generate_sync("write a long report on sales", style=style)
    for parts in (
        ("West", "900", "South", "115"),
        ("bob", "1150", "cyd", "75"),
        ("2022", "100", "2024", "1285"),
        ("40", "900", "175"),
    ):
        assert any(all(part in s.text for part in parts) for s in report.sentences), parts


def test_a_subject_narrows_the_rows_of_every_finding(agent):
    report = agent.generate_sync("write a long report on revenue in the North")
    assert all(part in report.sentences[0].text for part in ("3 rows", "region is North", "660"))
    assert all("region is North" in sentence.basis for sentence in report.sentences)
    assert "900" not in report


@pytest.mark.parametrize("subject", ["sales on Mars", "sales in 1990", "volcanoes"])
def test_no_other_rows_stand_in_for_those_asked_about(agent, subject):
    assert agent.generate_sync(f"write a report on {subject}").is_made_up


def test_a_name_alone_picks_its_rows(agent):
    assert "115" in agent.generate_sync("write a report on South").sentences[0].text


def test_lengths_are_averaged_and_not_added():
    agent = LmmAgent()
    agent.ingest(Table(["bill_length_mm"], [(30.5,), (40.5,)], name="birds"))
    assert "average bill_length_mm is 35.5" in agent.generate_sync("write a sentence on birds")


def test_a_tie_has_no_leader():
    agent = LmmAgent()
    rows = [("North", 5), ("South", 5), ("West", 1)]
    agent.ingest(Table(["region", "revenue"], rows, name="sales"))
    assert "North" not in agent.generate_sync("write a long report on sales")


def test_a_question_gets_its_computed_answer(agent):
    assert agent.generate_sync("What is the total revenue?") == "The total revenue is 1675."


@pytest.mark.parametrize("is_database", [False, True])
def test_a_caller_is_told_only_of_their_own_rows(is_database, tmp_path):
    @tool(read_only=True)
    async def write_statement() -> str:
        """Write my statement."""
        return (await agent.generate("write a long report on sales")).cited()

    agent, source = LmmAgent(tools=[write_statement]), Table(HEADER, ROWS, name="sales")
    if is_database:
        with sqlite3.connect(source := tmp_path / "shop.sqlite") as database:
            database.execute(
                "CREATE TABLE sales (customer TEXT, region TEXT, year INT, revenue INT)"
            )
            database.executemany("INSERT INTO sales VALUES (?, ?, ?, ?)", ROWS)
        database.close()
    agent.ingest(source)
    agent.knowledge.set_owner("sales", "customer")
    text = agent.ask_sync("write statement", caller="ann").text
    agent.knowledge.close()
    assert "450" in text
    assert not any(other in text for other in ("bob", "cyd", "West", "900", "1675"))


def test_quotes_are_verbatim_in_order_and_stand_alone(agent):
    report = agent.generate_sync("write a long report on bees")
    assert (report.kind, len(report.sentences), report.is_short) == ("document", 6, True)
    assert [s.text for s in report.sentences] == [BEES[e.start : e.end] for e in report.evidence]
    assert [e.start for e in report.evidence] == sorted(e.start for e in report.evidence)
    assert not any(words in report for words in ("They never", "frost", "Wasps"))


def test_an_order_without_a_subject_draws_on_tables_and_documents(agent):
    report = agent.generate_sync("Write a summary")
    assert report.kind == "mixed"
    assert [bool(s.evidence) for s in report.sentences] == [False] * 3 + [True] * 2


def test_the_wording_follows_a_sample_of_prose(agent):
    plain, ornate = (
        fmean(map(len, agent.generate_sync("a long report on sales", style=style).split()))
        for style in (PLAIN, ORNATE)
    )
    assert plain < ornate
    assert TextPredictor(style=PLAIN).predict("the sea").seed[:2] == ("we", "go")


def test_the_origin_survives_pickling(agent):
    report = agent.generate_sync("Write a summary")
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()


def test_made_up_text_is_still_marked_when_a_tool_passes_it_on():
    @tool(read_only=True)
    async def recite() -> str:
        """Recite something."""
        return await agent.generate("a poem about rain")

    agent = LmmAgent(tools=[recite])
    sent = agent.ask_sync("recite").to_dict()
    assert sent["text"].startswith("[Made up] ")
    assert sent["value"].startswith("[Made up] ")


@pytest.mark.parametrize(
    ("prompt", "options", "message"),
    [
        ("sales", {"length": 0}, "length must be"),
        ("sales", {"style": "123"}, "no words"),
        ("sales", {"style": None}, "style must be"),
        ("write 0 sentences on sales", {}, "whole number"),
    ],
)
def test_a_bad_order_is_explained(agent, prompt, options, message):
    with pytest.raises(LmmError, match=message):
        agent.generate_sync(prompt, **options)


def report_on(subject, header, rows):
    agent = LmmAgent()
    agent.ingest(Table(header, rows, name="records"))
    return agent.generate_sync(f"write a detailed report on {subject}")


def test_a_year_that_is_cut_short_is_not_the_lowest():
    months = [(y, m) for y in range(2020, 2025) for m in range(1, 13 if y < 2024 else 3)]
    report = report_on("sales", ["year", "month", "sales"], [(y, m, y - 2010) for y, m in months])
    (peak,) = (s.text for s in report.sentences if "2023" in s.text)
    assert "156" in peak
    assert "28" not in report


def test_a_month_that_is_cut_short_is_not_the_lowest():
    days = [f"2024-{m:02}-{d:02}" for m in (3, 4, 5) for d in range(1, 29 if m < 5 else 4)]
    report = report_on("sales", ["date", "sales"], [(day, int(day[6])) for day in days])
    assert "112" in report
    assert "(15)" not in report


def test_a_population_is_not_added_up_over_years():
    rows = [(town, year, 1000) for town in ("Ash", "Elm") for year in (2000, 2010, 2020)]
    assert "6000" not in report_on("population", ["town", "year", "population"], rows)
