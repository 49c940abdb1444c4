"""Terse and conversational questions about the tables that people keep."""

from datetime import date

import pytest

from lmm_agent import LmmAgent, Table

TABLES = {
    "boats": """Name|Type|Length|Price|Owner|Sold
        Osprey|Sloop|32|45000|Mary|no
        Puffin|Dinghy|12|3200|John|yes
        Tern|Sloop|28|31000|John|no""",
    "vet visits": """Date|Pet|Vet|Weight (kg)|Fee|Paid
        2024-02-01|Rex|Ames|30|45|Y
        2024-02-05|Milo|Boyd|4|38|Y
        2024-02-09|Rex|Ames|31|220|N
        2024-03-04|Luna|Boyd|3|150|Y""",
    "staff": """First name|Surname|Dept|Salary|Manager
        Kate|Hall|IT|90|
        Mei|Lin|IT|47|Kate Hall
        Ben|Young|it|39|Mei Lin
        Zoe|Clark|Sales|50|Kate Hall""",
    "payroll": """Employee|Manager|Overtime|Tax|Net pay
        Joe King||0|5|25
        Ana Silva|Joe King|4|3|18""",
    "expenses": """Employee|Category|Amount
        Tom|Travel|10
        Tom|Software|100
        Ann|Travel|20
        Ann|Meals|6""",
    "statement": """Description|Amount
        Rent|-900
        Acme|2000
        Grocer|-30
        Grocer|-20""",
    "stock": """SKU|Item|In Stock|Unit Price
        A-1|Claw Hammer|14|12
        B-2|Drill|0|90
        B-3|Roller|25|4""",
    "tickets": """Ticket|Opened|Closed|Priority|Assigned to|Coupon
        101|2024-06-03|2024-06-04|High|Nia|X1
        102|2024-06-05||Low|Nia|
        103|2024-07-07||Low||""",
    "members": """Member No|Name|Subs paid|Arrears|Would recommend|DOB
        1|Al|x|0|Yes|1990-01-05
        2|Bo||25|Maybe|2012-03-09
        3|Cy|x|0|No|1975-11-30""",
    "donations": """Donor|Campaign|Gift
        Pat|Roof|£50
        Pat|Roof|£50
        Lou|Organ|£500""",
    "energy": """Month|Gas (kWh)|Gas cost
        Jan 2024|1800|120
        Feb 2024|1600|110
        Apr 2024|700|40""",
    "league": """Pos|Team|W|Goals For|Goals Against|Pts|Red cards
        1|Rovers|7|21|8|23|1
        2|United|6|18|10|20|0
        3|Town|0|0|16|2|1""",
    "race": """Place|Runner|Time
        1|Sam|9:42
        2|Jo|18:55
        3|Oli|1:02:10""",
    "orders": """Rep|Product|Units|Total|Margin|% Shipped|Billing
        Gus|Desk|2|300|0.1|100|Monthly
        Ivo|Lamp|5|100|0.25|30|Yearly
        Gus|Desk|1|150|0.3|60|Monthly""",
    "trips": """Date|Driver|Town|Miles|Fuel cost|Result|Wait (mins)|Rating
        2024-03-01|Kim|York|25|6|ok|12|4
        2024-03-02|Max|York|60|15|ok|3|5
        2024-04-03|Max|Hull|40|9|ok|20|4""",
    "samples": """Sample|Pass/Fail|Min Temp|Max Temp|Status
        S1|Pass|2|9|Done
        S2|Fail|4|7|Queued
        S3|Pass|1|5|Done""",
    "volunteers": """Volunteer|Lates|Free meals
        Gail|0|Y
        Gail|0|Y
        Hari|2|N""",
    "deals": """Owner|Deal value|Probability
        Nina|100|0.8
        Nina|50|0.3""",
    "checking": """Date|Debit|Credit
        2024-08-01|40|
        2024-08-15||900""",
    "loans": """Borrower|Title|Borrowed|Line|Rejects|Fee paid|Age
        Ali|Park Life|2024-01-15|A|4|10|52
        Bea|Holes|2024-01-22|A|2|30|61
        Ali|Wonder|2024-02-14|B|7|5|40""",
    "guests": """Guest|RSVP|Children
        Jo|Yes|2
        Lee|No|3""",
}


def agent_for(name):
    header, *rows = (line.strip().split("|") for line in TABLES[name].splitlines())
    agent = LmmAgent()
    agent.ingest(Table(header, rows, name=name))
    return agent


def cells(answer):
    assert answer.answered, answer.text
    return [cell for row in answer.table.rows for cell in row]


@pytest.mark.parametrize(
    ("name", "question", "expected"),
    [
        ("vet visits", "fees by vet", ["Ames", 265, "Boyd", 188]),
        ("vet visits", "how much did we charge in february", [303]),
        ("vet visits", "fees in february", [303]),
        ("vet visits", "which vet earned the most", ["Ames"]),
        ("vet visits", "how much is unpaid", [220]),
        ("vet visits", "how much does Milo weigh", [4]),
        ("donations", "gifts by campaign", ["Organ", 500, "Roof", 100]),
        ("donations", "how many gifts", [3]),
        ("donations", "average donation", [200]),
        ("donations", "biggest donor", ["Lou"]),
        ("expenses", "total excluding software", [36]),
        ("expenses", "average spend per person", ["Ann", 13, "Tom", 55]),
        ("statement", "how much did I get paid", [2000]),
        ("statement", "how many times did I spend more than 25", [2]),
        ("payroll", "how much tax did we pay", [8]),
        ("trips", "how far did we drive in march", [85]),
        ("deals", "value by owner", ["Nina", 150]),
        ("checking", "how much came in", [900]),
        ("checking", "when did I get paid", [date(2024, 8, 15)]),
        ("orders", "what did Ivo sell", ["Lamp"]),
    ],
)
def test_money_and_distances_add_up(name, question, expected):
    assert cells(agent_for(name).ask_sync(question)) == expected


@pytest.mark.parametrize(
    ("name", "question", "expected"),
    [
        ("staff", "what does kate hall earn", [90]),
        ("staff", "how many people does kate manage", [2]),
        ("staff", "who is mei lin's manager", ["Kate Hall"]),
        ("payroll", "what is joe king's net pay", [25]),
        ("payroll", "who works for joe", ["Ana Silva"]),
    ],
)
def test_a_name_means_its_own_row_unless_another_column_is_named(name, question, expected):
    assert cells(agent_for(name).ask_sync(question)) == expected


@pytest.mark.parametrize(
    ("name", "question", "expected"),
    [
        ("tickets", "how many tickets are still open", [2]),
        ("tickets", "how many tickets are closed", [1]),
        ("tickets", "how many tickets are unassigned", [1]),
        ("tickets", "how many tickets used a coupon", [1]),
        ("members", "who hasn't paid their subs", ["Bo"]),
        ("members", "who is in arrears", ["Bo"]),
        ("members", "how many would recommend", [1]),
        ("payroll", "who did overtime", ["Ana Silva", 4]),
        ("stock", "which items are out of stock", ["Drill"]),
        ("stock", "how many items are in stock", [2]),
        ("league", "how many teams scored", [2]),
        ("samples", "how many samples failed", [1]),
        ("samples", "how many samples are not done", [1]),
        ("samples", "how many samples are finished", [2]),
        ("volunteers", "who has never been late", ["Gail"]),
        ("volunteers", "how many get free meals", [2]),
        ("trips", "who never went to Hull", ["Kim"]),
    ],
)
def test_a_state_narrows_the_rows(name, question, expected):
    assert cells(agent_for(name).ask_sync(question)) == expected


@pytest.mark.parametrize(
    ("name", "question", "expected"),
    [
        ("staff", "how many staff by dept", ["IT", 3, "Sales", 1]),
        ("stock", "how many hammers do we have", [14]),
        ("tickets", "how many tickets in june", [2]),
        ("energy", "how much gas did we use in q1", [3400]),
        ("energy", "total gas cost since february", [150]),
        ("energy", "average monthly gas cost", [90]),
        ("league", "how many goals did United concede", [10]),
        ("league", "how many wins do Rovers have", [7]),
        ("league", "how many points behind Rovers are United", [3]),
        ("staff", "top earner", ["Kate", "Hall"]),
        ("payroll", "lowest paid", ["Ana Silva"]),
        ("volunteers", "how many volunteers", [2]),
        ("deals", "how many deals over 50% probability", [1]),
        ("loans", "who borrowed holes", ["Bea"]),
        ("loans", "how many rejects did line a make", [6]),
        ("loans", "rejects by line", ["A", 6, 3, "B", 7, 7]),
        ("loans", "fees by line", ["A", 40, "B", 5]),
        ("loans", "how many over 50s", [2]),
        ("race", "slowest runner", ["Oli"]),
        ("race", "fastest time", ["9:42"]),
        ("orders", "how many have a margin under 20%", [1]),
        ("orders", "how many are more than half shipped", [2]),
        ("orders", "how many orders are monthly", [2]),
        ("trips", "how many waited over 10 minutes", [2]),
        ("trips", "how many reviews", [3]),
        ("samples", "highest temperature", [4, 9]),
    ],
)
def test_columns_are_read_as_their_keepers_mean_them(name, question, expected):
    assert cells(agent_for(name).ask_sync(question)) == expected


def test_a_weight_is_not_added_up():
    answer = agent_for("vet visits").ask_sync("how much does Rex weigh")
    assert cells(answer) == [30, date(2024, 2, 1), 31, date(2024, 2, 9)]


@pytest.mark.parametrize(
    ("name", "question", "reason"),
    [
        ("boats", "how long is it", "no earlier answer"),
        ("boats", "what did raj@example.com buy", '"raj@example.com"'),
        ("boats", "which owner scored the most", '"scored"'),
        ("loans", "which has parking", '"parking"'),
        ("stock", "total stock value", "not multiplied"),
        ("trips", "cost per mile", "not divided"),
        ("trips", "value by town", '"value"'),
        ("tickets", "highest priority ticket", "in which order"),
        ("members", "how many members under 18", '"18"'),
        ("guests", "how many kids are coming", '"coming"'),
        ("staff", "wage bill for IT", '"bill"'),
        ("race", "how many with a time under 20", "holds times"),
        ("race", "how many finished under 20 minutes", "minutes"),
    ],
)
def test_what_would_be_dropped_or_misread_is_refused(name, question, reason):
    answer = agent_for(name).ask_sync(question)
    assert not answer.answered, answer.text
    assert reason in answer.text


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("which boat is the cheapest", "how long is it", [12]),
        ("which boat is the cheapest", "who owns it", ["John"]),
        ("which boat is the cheapest", "is it a sloop", ["Dinghy"]),
        ("which boat is the longest", "how much is it", [45000]),
        ("total price", "sloops only", [76000]),
        ("highest price", "who was that", ["Osprey"]),
        ("how many sloops", "which ones", ["Osprey", "Tern"]),
        ("how many sloops", "what is their average length", [30]),
        ("how many sloops", "list the owners and their average length", ["John", 20, "Mary", 32]),
    ],
)
def test_a_pronoun_stands_for_the_rows_of_the_last_answer(first, second, expected):
    agent = agent_for("boats")
    chat = agent.conversation()
    assert agent.ask_sync(first, conversation=chat).answered
    assert cells(agent.ask_sync(second, conversation=chat)) == expected


def test_a_follow_up_keeps_the_row_that_came_top():
    agent = LmmAgent()
    agent.ingest(Table(["Owner", "Amount"], [["Al", 30], ["Al", 25], ["Bo", 45]], name="deals"))
    chat = agent.conversation()
    assert agent.ask_sync("biggest amount", conversation=chat).value == 45
    assert agent.ask_sync("whose is it", conversation=chat).value == "Bo"


def test_a_pronoun_after_a_refusal_does_not_mean_all_rows():
    agent = agent_for("stock")
    chat = agent.conversation()
    assert not agent.ask_sync("which item is the bluest", conversation=chat).answered
    assert "no earlier answer" in agent.ask_sync("how many are left", conversation=chat).text


@pytest.mark.parametrize(
    "order",
    ["sell Osprey", "please call Mary", "email raj@example.com about the invoice", "delete Tern"],
)
def test_an_order_is_left_alone(order):
    answer = agent_for("boats").ask_sync(order)
    assert not answer.answered
    assert "boats" not in answer.text


@pytest.mark.parametrize(
    ("question", "expected"),
    [("order count by rep", ["Gus", 2, "Ivo", 1]), ("return the units of the lamp", [5])],
)
def test_a_question_may_open_like_an_order(question, expected):
    assert cells(agent_for("orders").ask_sync(question)) == expected
