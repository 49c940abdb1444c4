"""Columns as data sets commonly have them: services, weekdays, tags, classes and scaled money."""

from datetime import UTC, date, datetime

import pytest

from lmm_agent import LmmAgent, Table

TABLES = {
    "flights": """flight|carrier|dest|distance|cancelled
        410|AA|LAX|2400|no
        410|AA|LAX|2400|yes
        952|UA|ORD|700|yes
        410|AA|LAX|2400|yes""",
    "meals": """bill|tip|day
        20|3|Thur
        30|4|Sat
        40|8|Sun""",
    "films": """Title|Year|Genre|Gross ($M)
        Red River|1994|Comedy|50
        Iron Crown|1999|Comedy, Romance|320
        Lost Signal|2004|Horror|120""",
    "passengers": """Name|Sex|Class|Fare|Survived
        Al|male|1|80|1
        Bo|male|3|8|1
        Cy|male|3|10|0
        Di|female|1|90|1""",
    "cases": """date|location|new_cases|total_cases|population
        2021-01-01|Peru|5|5|33
        2021-01-02|Peru|7|12|33
        2021-01-03|Peru|2|14|33
        2021-01-04|Peru|6|20|33""",
    "countries": """Country|Region|Population
        Japan|Asia|120
        Nepal|Asia|30
        Mexico|America|130""",
    "listings": """name|district|price
        Loft|Harbour|300
        Attic|Harbour|40
        Studio|Old Town|200""",
    "matches": """HomeTeam|AwayTeam|HomeGoals|AwayGoals
        Leeds|Hull|2|1
        Hull|Leeds|3|0""",
    "staff": """Name|PerformanceScore|TerminationDate
        Al|3|2025-04-01
        Bo|5|
        Cy|4|""",
    "weather": """date|temp_max|temp_min|precipitation|sky
        2025-01-05|9|-4|8|rain
        2025-01-20|4|-1|7|rain
        2025-02-11|7|2|10|sun""",
    "books": """title|author|rating
        Red River|Ana Ross|4.9
        Iron Crown|Ana Ross|2.1
        Lost Signal|Ben Kim|4.2""",
    "issues": """title|author|state|created_at|closed_at
        Login fails|ana|done|2025-01-05|2025-03-02
        Slow export|ana|done|2025-02-01|2025-03-02
        Typo|ben|open|2025-03-09|""",
    "access": """timestamp|ip|response_ms
        2025-01-05 10:00:00|10.0.0.1|900
        2025-01-06 10:00:00|10.0.0.2|20""",
    "log": """Date|Hours|Miles
        2026-03-02|8|5
        2026-03-09|6|3
        2026-04-01|7|4""",
}


def ask(name, question):
    header, *rows = (line.strip().split("|") for line in TABLES[name].splitlines())
    agent = LmmAgent(clock=lambda: datetime(2026, 6, 1, tzinfo=UTC))
    agent.ingest(Table(header, rows, name=name))
    return agent.ask_sync(question)


@pytest.mark.parametrize(
    ("name", "question", "expected"),
    [
        ("flights", "how many flights were cancelled", [3]),
        ("flights", "which airline runs flight 952", ["UA"]),
        ("meals", "average tip on weekends", [6]),
        ("meals", "total bill on Thursday", [20]),
        ("films", "how many comedies", [2]),
        ("films", "how many films came out in the 90s", [2]),
        ("films", "highest grossing comedy", ["Iron Crown"]),
        ("films", "how many films made over 100 million", [2]),
        ("passengers", "average fare per class", [1, 85, 3, 9]),
        ("passengers", "did more men or women survive", ["male"]),
        ("cases", "total new cases in Peru", [20]),
        ("countries", "most populous country in Asia", ["Japan"]),
        ("countries", "which region has the most people", ["Asia"]),
        ("listings", "which district is the most expensive", ["Old Town"]),
        ("listings", "which district has the most expensive listing", ["Harbour"]),
        ("staff", "top performers", ["Bo"]),
        ("staff", "how many current staff", [2]),
        ("weather", "hottest day", [date(2025, 1, 5)]),
        ("weather", "average temperature", [pytest.approx(20 / 3), -1]),
        ("weather", "how many rainy days", [2]),
        ("books", "best rated author", ["Ben Kim"]),
        ("issues", "how many were closed in March 2025", [2]),
        ("access", "which ip made the slowest request", ["10.0.0.1"]),
        ("log", "how many miles in March", [8]),
        ("log", "how many hours in March 2026", [14]),
    ],
)
def test_the_answer(name, question, expected):
    answer = ask(name, question)
    assert answer.answered, answer.text
    assert [cell for row in answer.table.rows for cell in row] == expected


@pytest.mark.parametrize(
    ("name", "question", "cause"),
    [
        ("flights", "how many on time flights", '"on time"'),
        ("cases", "total cases in Peru", "running total"),
        ("cases", "total population", "once for each"),
        ("matches", "how many goals did Leeds score", "one side"),
        ("issues", "who opened the most issues", '"opened"'),
        ("meals", "what time is it on Saturday", '"time"'),
        ("meals", "average tip percentage", "not divided"),
        ("passengers", "how many passengers are there and how many survived?", "two questions"),
    ],
)
def test_the_refusal(name, question, cause):
    answer = ask(name, question)
    assert not answer.answered
    assert cause in answer.text
