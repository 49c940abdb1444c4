"""Questions that `ask` answers from more than one passage."""

import pytest

from lmm_agent import Document, LmmAgent, Table

ENTRIES = {
    "Salt Harvest": "Salt Harvest is a 1962 Estonian drama written and directed by Ilse Varga, "
    "based on a novel written by Piet Loon. It stars Tomas Reed.",
    "Never Look Down": "Never Look Down is a thriller directed by the Dutch poet Joris Maal. "
    "It was released on 4 May 1958.",
    "Grey Tide": "Grey Tide is a 1962 film directed by Hanna Oru.",
    "Ilse Varga": "Ilse Maria Varga (3 March 1921 – 9 June 1990, Tartu) was an Estonian director "
    "and painter. She was born in Kelmar, the daughter of Count Anton Varga and Lena Roos. "
    "Varga studied at the Kelmar Art School. She married Otto Lind, who died in Riga.",
    "Joris Maal": "Joris Maal (1930–2015) was a Dutch poet and director. His son died in Ghent.",
    "Anton Varga": "Anton Varga was an Estonian judge. His father was Gregor Varga.",
    "Lena Roos": "Lena Roos (born 1899 in Narva) was a Finnish painter. She was not born in Oulu.",
    "Tomas Reed": "Tomas Reed (born 2 May 1935) is an Irish actor. He won the Golden Reel in 1970.",
    "Piet Loon": "Piet Loon was a Belgian novelist. He was born in Liège.",
    "Marram": "Marram is a folk band from Cork with five members. It was formed in 1994.",
    "Low Water": "Low Water is the second album by Marram. It was recorded in a lighthouse.",
    "Teasel": "Teasel is a jazz band with three members, founded in 2003.",
}
OFFICE = """Ann reports to Bo Keller. Bo Keller was born in Graz. Ann was born in Linz.

Dara Quinn founded Norvik. The salary of Dara Quinn is $90,000. Cy was born in Bern."""


@pytest.fixture(scope="module")
def agent():
    agent = LmmAgent()
    agent.ingest(*(Document(id=name, title=name, text=text) for name, text in ENTRIES.items()))
    agent.ingest(Document(id="office", text=OFFICE))
    return agent


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Where was the director of Salt Harvest born?", "Kelmar"),
        ("where was the director of salt harvest born", "Kelmar"),
        ("What is the birthplace of Salt Harvest's director?", "Kelmar"),
        ("Where was the woman who directed Salt Harvest born?", "Kelmar"),
        ("Where did the director of the film Salt Harvest die?", "Tartu"),
        ("In what year did the director of Salt Harvest die?", "1990"),
        ("Where did the director of Salt Harvest study?", "Kelmar Art School"),
        ("What nationality is the director of Never Look Down?", "Dutch"),
        ("Who is the husband of the director of Salt Harvest?", "Otto Lind"),
        ("Who is Ilse Varga's paternal grandfather?", "Gregor Varga"),
        ("Where was the mother of the director of Salt Harvest born?", "Narva"),
        ("When was Tomas Reed born?", "2 May 1935"),
        ("Where was Ann's manager born?", "Graz"),
        ("What is the salary of the founder of Norvik?", "$90,000"),
        ("Which came first, Salt Harvest or Never Look Down?", "Never Look Down"),
        ("Which film was released later, Never Look Down or Salt Harvest?", "Salt Harvest"),
        ("Was Tomas Reed or Joris Maal born first?", "Joris Maal"),
        ("Who is younger, Ilse Varga or Tomas Reed?", "Tomas Reed"),
        ("Who lived longer, Ilse Varga or Joris Maal?", "Joris Maal"),
        ("Which film has the older director, Never Look Down or Salt Harvest?", "Salt Harvest"),
        ("Between Teasel and Marram, which band has more members?", "Marram"),
        ("Which is a jazz band, Marram or Teasel?", "Teasel"),
        ("Are Ilse Varga and Lena Roos both painters?", True),
        ("Are both Ilse Varga and Tomas Reed Estonian?", False),
        ("Are Ilse Varga and Anton Varga from the same country?", True),
        ("Do Piet Loon and Joris Maal have the same nationality?", False),
        ("What profession do Ilse Varga and Joris Maal share?", "director"),
        ("In what year was the band whose album was recorded in a lighthouse formed?", "1994"),
        ("Which thriller was directed by Joris Maal?", "Never Look Down"),
        ("Which star of Salt Harvest won the Golden Reel?", "Tomas Reed"),
    ],
)
def test_an_answer_with_its_quotes(agent, question, value):
    answer = agent.ask_sync(question)
    assert answer.value == value, answer.text
    for quote in answer.evidence:
        assert {**ENTRIES, "office": OFFICE}[quote.source][quote.start : quote.end] == quote.quote


@pytest.mark.parametrize(
    "question",
    [
        "Where was the director of Grey Tide born?",
        "Where was Ilse Varga's husband born?",
        "Where did the director of Never Look Down die?",
        "Where was Cy's manager born?",
        "Who is Joris Maal's paternal grandfather?",
        "Which came first, Salt Harvest or Grey Tide?",
        "Who was promoted first, Ann or Bo Keller?",
        "Who is taller, Ilse Varga or Tomas Reed?",
        "Are Ilse Varga and Tomas Reed both painters?",
        "How many members has the band that recorded Salt Harvest?",
        "Which is not a jazz band, Marram or Teasel?",
    ],
)
def test_what_is_left_open_is_refused(agent, question):
    answer = agent.ask_sync(question)
    assert not answer.answered, answer.text


def test_the_proof_leads_from_quote_to_quote(agent):
    answer = agent.ask_sync("Where was the director of Salt Harvest born?")
    assert [(line.kind, line.uses) for line in answer.proof] == [
        ("premise", ()),
        ("inference", (1,)),
        ("premise", ()),
        ("inference", (2, 3)),
    ]
    assert [quote.source for quote in answer.evidence] == ["Salt Harvest", "Ilse Varga"]


def test_a_refusal_names_the_hop_that_was_made(agent):
    answer = agent.ask_sync("Where was the director of Grey Tide born?")
    assert "Hanna Oru" in answer.text
    assert answer.related[0].source == "Grey Tide"


def test_namesakes_that_nothing_tells_apart_are_not_followed():
    agent = LmmAgent()
    agent.ingest(
        Document(id="film", title="Ebb", text="Ebb is a film directed by Jan Vos."),
        Document(id="a", title="Jan Vos (1)", text="Jan Vos was a farmer. He was born in Ede."),
        Document(id="b", title="Jan Vos (2)", text="Jan Vos was a sailor. He was born in Urk."),
    )
    assert not agent.ask_sync("Where was the director of Ebb born?").answered


@pytest.mark.parametrize(
    ("text", "question", "value"),
    [
        ("Norvik, a bank, was bought in 2019 by Telmo.", "Who bought Norvik?", "Telmo"),
        ("Norvik, a bank, was bought in 2019 by Telmo.", "What did Norvik buy?", None),
        ("In 2019 Telmo quietly bought Norvik.", "Who bought Telmo?", None),
        ("Ann sold the van to Bo.", "Who did Ann sell the van to?", "Bo"),
    ],
)
def test_a_name_must_have_the_role_that_the_question_gives_it(text, question, value):
    agent = LmmAgent()
    agent.ingest(Document(id="news", text=text))
    assert agent.ask_sync(question).value == value


@pytest.mark.parametrize(
    ("question", "value"),
    [("the total weight times 2", 70), ("What is the late fee multiplied by 3?", 12)],
)
def test_a_calculation_takes_the_answer_of_another_ability(question, value):
    agent = LmmAgent()
    agent.ingest(Table(["dog", "weight"], [["Rex", "31"], ["Pip", "4"]], name="dogs"))
    agent.ingest(Document(id="terms", text="The late fee is $4."))
    answer = agent.ask_sync(question)
    assert answer.value == value, answer.text


def test_a_quote_about_each_side_does_not_rank_them():
    agent = LmmAgent()
    text = "Uma Rao joined in 2016. Ned Fry reports to Uma Rao. Ned Fry joined in 2022, in Porto."
    agent.ingest(Document(id="staff", text=text))
    assert not agent.ask_sync("Who reported first, Ned Fry or Uma Rao?").answered
    assert agent.ask_sync("Who joined first, Ned Fry or Uma Rao?").value == "Uma Rao"


WIKI = {
    "Platform team": "We keep the tooling alive. Marta Ruiz leads the Platform team. Day to day, "
    "ping Devon Clarke, who reports to Marta Ruiz. The team has 9 engineers.",
    "Payments team": "Payments looks after checkout. It has 6 engineers.",
    "Refund Runbook": "This runbook was written by Priya Nair after the outage.",
    "Style Guide": "Author: Devon Clarke\n\nKeep functions short.",
    "People: Priya": "Priya Nair works in Billing. These days she reports to Marta Ruiz. "
    "Her extension is 4410. She lives in Porto.",
    "People: Marta": "Marta Ruiz joined the company in 2016. Her manager is Helen Voss, our CTO.",
    "Deals": "Fernway bought Pixelhut in 2021. Pixelhut had earlier acquired Inkly. Fernway was "
    "later bought by Orbis. We considered acquiring Zento but the deal fell through.",
    "Pixelhut notes": "Rita Gale and Tom Ashby started Pixelhut in a garage in 2013.",
    "Beacon": "Beacon sends alerts. The Platform team owns Beacon. We launched it in May 2019.",
    "Atlas": "Atlas is the search portal. Priya Nair maintains it. It went live in 2023.",
}


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Who is the manager of the author of the Refund Runbook?", "Marta Ruiz"),
        ("Who is the manager of the author of the Style Guide?", "Marta Ruiz"),
        ("Who does the leader of the Platform team report to?", "Helen Voss"),
        ("What is the extension of the maintainer of Atlas?", "4410"),
        ("Where does the author of the Refund Runbook live?", "Porto"),
        ("Who leads the team that owns Beacon?", "Marta Ruiz"),
        ("Who founded the company that acquired Inkly?", "Rita Gale and Tom Ashby"),
        ("Who founded the company that bought Pixelhut?", None),
        ("Who acquired Fernway?", "Orbis"),
        ("Who acquired Zento?", None),
        ("Which came first, Atlas or Beacon?", "Beacon"),
        ("Which team has more engineers, Platform or Payments?", "Platform"),
        ("Do Devon Clarke and Priya Nair have the same manager?", True),
        ("Do Marta Ruiz and Priya Nair have the same manager?", False),
        ("Do Marta Ruiz and Rita Gale have the same manager?", None),
    ],
)
def test_a_wiki_that_is_no_encyclopaedia(question, value):
    agent = LmmAgent()
    agent.ingest(*(Document(id=title, title=title, text=text) for title, text in WIKI.items()))
    answer = agent.ask_sync(question)
    assert answer.value == value, answer.text
