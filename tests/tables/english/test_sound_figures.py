"""Questions to which a plausible figure would be the wrong one."""

from datetime import UTC, date, datetime
from statistics import stdev

import pytest

from lmm_agent import LmmAgent, Table

TABLES = {
    "desks": """desk|floor|room
        B12|1|12 High Street
        C7|2|3 Mill Lane
        C9|2|8 Oak Road""",
    "nations": """country|gdpPercap|population density|exports (Tsd. EUR)
        Peru|7409|26|4000
        Chad|1704|13|90""",
    "orders": """date|customer|product|quantity|unit cost|tenure|weight|paid
        2024-03-30|Ana|Laptop|1|900|3|2 kg|£900
        2024-04-02|Ana|Laptop|1|900|3|2 kg|£900
        2024-04-20|Bo|Laptop|5|900|70|2 kg|£45
        2024-05-14|Bo|Mouse|2|20|70|500 g|£40""",
    "statement": """Date|Category|Paid out|Paid in|Balance
        2024-04-01|Rent|900||100
        2024-04-25|Salary||2000|2100
        2024-05-02|Food|30||2070
        2024-05-02|Food|20||2050""",
    "transactions": """Date|Category|Amount
        2024-04-01|Rent|-900
        2024-04-25|Salary|2000
        2024-05-02|Food|-30
        2024-05-02|Food|-20""",
    "timesheet": """Name|Project|Hours
        Ann|Apollo|9
        Tom|Apollo|6
        Tom|Apollo|6
        Ann|Zeus|1""",
    "survey": """Respondent|Age group|Country|Satisfaction|Commute (minutes)|Experience|Has kids
        1|18-24|Peru|5|5|1|no
        2|25-34|Peru|1|70|4|yes
        3|25-34|Peru|1|20|6|no
        4|35-44|Peru|2|90|12|yes
        5|18-24|Chad|4|30|2|no
        6|35-44|Chad|4|45|20|yes
        7|25-34|Chad|4|15|7|no
        8|25-34|Chad|3|10|3|no""",
    "stars": """Name|Has kids
        Ann|yes
        Tom|no""",
    "regions": """code|region|sales
        05|State|1000
        051|Upland|300
        0511|Aby|100
        0512|Bray|200
        052|Lowland|700
        0521|Cole|250
        0522|Dean|450""",
    "zones": """zone|sales
        Aby|1100
        Bray|2500
        Cole|3400
        Dean|3000
        Ruritania|10000""",
    "shops": """shop|sales|visitors
        Aby|10|5
        Total|35|unknown
        Bray|20|7
        Cole|40|9""",
}


def ask(name, question):
    header, *rows = (line.strip().split("|") for line in TABLES[name].splitlines())
    agent = LmmAgent(clock=lambda: datetime(2024, 5, 15, tzinfo=UTC))
    agent.ingest(Table(header, rows, name=name))
    return agent.ask_sync(question)


@pytest.mark.parametrize(
    ("name", "question", "value"),
    [
        ("desks", "How many desks are there?", 3),
        ("desks", "how many floors are there", 2),
        ("desks", "how many rooms", 3),
        ("survey", "how many respondents", 8),
        ("nations", "per capita gdp of Peru", 7409),
        ("nations", "which country has exports over 100000 EUR", "Peru"),
        ("orders", "Which customer ordered the most laptops", "Bo"),
        ("orders", "how many laptops", 7),
        ("orders", "how many laptop orders", 3),
        ("orders", "how many more laptops than mouse", 5),
        ("orders", "how many orders paid over 50 pounds", 2),
        ("orders", "how many orders last month", 2),
        ("orders", "how many orders yesterday", 1),
        ("orders", "how many orders in the last 30 days", 2),
        ("orders", "standard deviation of quantity", pytest.approx(stdev([1, 1, 5, 2]))),
        ("statement", "how much did I spend on food", 50),
        ("statement", "how much rent did I pay", 900),
        ("statement", "how many expenses", 3),
        ("statement", "what is my current balance", 2050),
        ("statement", "when did I last pay rent", date(2024, 4, 1)),
        ("transactions", "total spending in April", -900),
        ("transactions", "which category did I spend the most on", "Rent"),
        ("timesheet", "who worked the most hours", "Tom"),
        ("timesheet", "hours on Apollo", 21),
        ("timesheet", "how many people worked on Apollo", 2),
        ("timesheet", "how many entries over 400 minutes", 1),
        ("survey", "which country is most satisfied", "Chad"),
        ("survey", "how many commute more than an hour", 2),
        ("regions", "total sales of Aby and Cole", 350),
    ],
)
def test_the_figure_is_the_one_meant(name, question, value):
    answer = ask(name, question)
    assert answer.value == value, answer.text


@pytest.mark.parametrize(
    ("name", "question", "reason"),
    [
        ("desks", "average desk", "codes or ranges"),
        ("survey", "average age", "codes or ranges"),
        ("survey", "how many have an age under 30", "holds ranges"),
        ("survey", "how many gave a 5", "which column"),
        ("survey", "average commute in hours", "not in hours"),
        ("nations", "gdp of Peru", '"gdpPercap", which is not the same'),
        ("nations", "which country has the largest population", "not the same"),
        ("orders", "how many orders with tenure of more than 5 years", '"5 years" is 60'),
        ("orders", "average quantity per month", "two steps"),
        ("orders", "total weight", "mixes units"),
        ("orders", "total paid in dollars", "not in dollars"),
        ("orders", "total cost", '"quantity"'),
        ("statement", "total balance", "running total"),
        ("transactions", "total money", "money in and money out"),
        ("stars", "how many kids does Ann have", "whether, not how many"),
        ("regions", "total sales", "count twice"),
        ("zones", "total sales", "Ruritania"),
    ],
)
def test_a_figure_that_would_mislead_is_refused(name, question, reason):
    answer = ask(name, question)
    assert not answer.answered, answer.text
    assert reason in answer.text


@pytest.mark.parametrize(
    ("name", "question", "caveat"),
    [
        ("shops", "total sales", 'The row "Total'),
        ("shops", "total visitors", '"unknown"'),
        ("regions", "which region has the highest sales", "sums of other rows"),
        ("survey", "how many have experience of more than 5 years", "no unit for Experience"),
        ("orders", "average tenure in years", "may not be in years"),
    ],
)
def test_what_bears_on_a_figure_is_said_beside_it(name, question, caveat):
    answer = ask(name, question)
    assert answer.answered
    assert caveat in answer.text


def test_a_total_row_that_the_question_leaves_out_is_not_mentioned():
    assert "Total" not in ask("shops", "total sales of Aby and Bray").text
