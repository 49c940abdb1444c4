from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmm_agent import LmmAgent, Table
from lmm_agent.tables.english import chart, parsing

VALUES = [
    ("penguins", "average body mass of female Gentoo penguins", 4600),
    ("penguins", "number of male adelie penguins on dream", 1),
    ("penguins", "how many birds over 4.6 kg", 2),
    ("penguins", "how many weigh between 3500 and 3900 g", 3),
    ("penguins", "how many have flippers longer than 200mm", 3),
    ("penguins", "how many penguins are heavier than average", 3),
    ("penguins", "how many penguins are not male", 4),
    ("penguins", "how many penguins are neither Adelie nor Gentoo", 2),
    ("penguins", "how many penguins with missing sex", 1),
    ("penguins", "which species is heaviest on average", "Gentoo"),
    ("penguins", "how much does the lightest gentoo weigh", 4500),
    ("penguins", "how much heavier are males than females on average", 700),
    ("penguins", "avrage bill lenght of adelies", 38),
    ("penguins", "ratio of females to males", 2),
    ("penguins", "which sex is heavier", "male"),
    ("penguins", "how many species", 3),
    ("hr", "who earns the most", "Fay Singh"),
    ("hr", "highest paid engineer in london", "Ann Lee"),
    ("hr", "which department pays the most", "Engineering"),
    ("hr", "which job title is most common", "Manager"),
    ("hr", "count the women", 3),
    ("sales", "which regions never sold a monitor", "West"),
    ("hr", "second highest salary", 120000),
    ("hr", "how many staff make more than 100k", 2),
    ("hr", "how many men in HR", 1),
    ("hr", "how many were hired after 2019", 3),
    ("hr", "how many people didnt get a bonus", 2),
    ("hr", "how many employees are in their 30s", 2),
    ("hr", "which dept has the highest average pay", "Engineering"),
    ("hr", "departments with more than 2 employees", "Engineering"),
    ("hr", "who earns more than Ann Lee", "Fay Singh"),
    ("hr", "who is older, Ann Lee or Cy Okafor?", "Cy Okafor"),
    ("hr", "where does novak work", "Berlin"),
    ("hr", "when did Dora join", date(2020, 6, 1)),
    ("hr", "is dora quinn remote", "Yes"),
    ("hr", "how many employees have a name that starts with E", 1),
    ("sales", "total sales", 8223),
    ("sales", "revenue in 2023", 3200),
    ("sales", "q1 2024 revenue", 5023),
    ("sales", "revenue in march", 3223),
    ("sales", "how many laptops did we sell", 5),
    ("sales", "how many orders over $1,500", 3),
    ("sales", "total revenue excluding cancelled orders", 8023),
    ("sales", "which region has the highest sales", "South"),
    ("sales", "what percent of orders were shipped", 60),
    ("churn", "how many customers churned", 2),
    ("churn", "how many customers stayed", 3),
    ("churn", "churn rate", 40),
    ("churn", "what percentage of seniors churned", 50),
    ("churn", "which contract has the highest churn", "Month-to-month"),
    ("nations", "life expectancy in peru in 2007", 71.4),
    ("nations", "how much did the population of Spain increase between 2002 and 2007", 4),
    ("nations", "which countries were more populous than Peru in 2007", "Spain"),
    ("medals", "Which nation has a Gold of 5 and fewer than 3 silver?", "Norway"),
    ("medals", "who came after Kenya?", "Norway"),
    ("medals", "which nation is listed last", "Chile"),
    ("medals", "how many more gold did Cuba get than Kenya", 4),
    ("medals", "how many nations have a best jump over 8", 2),
]

ROWS = [
    ("hr", "headcount by department", [("Engineering", 3), ("HR", 1), ("Sales", 2)]),
    ("hr", "average age of men and women", [("F", 121 / 3), ("M", 38)]),
    ("hr", "min and max age", [(24, 52)]),
    ("hr", "average age and salary in Sales", [(42.5, 72500)]),
    ("hr", "top 2 employees by salary", [("Fay Singh", 130000), ("Ann Lee", 120000)]),
    ("hr", "names of managers from old to young", [("Cy Okafor",), ("Fay Singh",), ("Eli Rossi",)]),
    ("sales", "sales by region", [("North", 2200), ("South", 3023), ("West", 3000)]),
    ("sales", "revenue per year", [(2023, 3200), (2024, 5023)]),
    ("sales", "monthly revenue of monitors", [("March", 1200)]),
    ("nations", "population of Chad", [(9, 2002), (10, 2007)]),
    ("medals", "which nations have 5 gold", [("Kenya",), ("Norway",)]),
    ("penguins", "which island has both Adelie and Chinstrap penguins", [("Dream",)]),
]

REFUSALS = [
    ("penguins", "average body mass of emperor penguins", '"emperor"'),
    ("penguins", "average body mass of penguins in captivity", '"captivity"'),
    ("penguins", "average body mass on Biscay", '"Biscoe" (in island)'),
    ("penguins", "how many penguins died", '"died"'),
    ("penguins", "how many dogs are there", '"dogs"'),
    ("penguins", "average wingspan", '"wingspan"'),
    ("penguins", "which species is only found on Dream", '"only'),
    ("penguins", "how many penguins have a length over 50", "bill_length_mm"),
    ("penguins", "variance of body mass", '"variance"'),
    ("hr", "how many employees were fired from Sales", '"fired"'),
    ("hr", "who was promoted to Manager", '"promoted"'),
    ("hr", "names of interns older than 30", '"interns"'),
    ("hr", "what is the previous salary of Ann Lee", '"previous"'),
    ("hr", "salary of Ann Lee in France", '"France"'),
    ("hr", "average salary of students", '"students"'),
    ("hr", "average monthly salary", "two steps"),
    ("hr", "name of the Analyst in Berlin", "No row"),
    ("sales", "revenue year to date", '"year to date"'),
    ("sales", "revenue in 1999", "No row"),
    ("hr", "how many new hires in 2020", '"new"'),
    ("hr", "how many people report to Ann Lee", '"report"'),
    ("nations", "population density of Peru in 2007", '"density"'),
    ("penguins", "how many weigh twice as much as the lightest", '"twice"'),
    ("sales", "did sales go up in 2024", "two things"),
    ("nations", "what parts of Spain are there", '"parts"'),
    ("sales", "total profit", '"profit"'),
    ("sales", "which city has the highest revenue", '"city"'),
    ("all", "salary of Gentoo penguins", "not joined"),
    ("all", "how many rows", "Name the table"),
]


@pytest.mark.parametrize(("name", "question", "value"), VALUES)
def test_one_value(agents, name, question, value):
    answer = agents[name].ask_sync(question)
    assert (answer.kind, answer.value) == ("table", value), answer.text


@pytest.mark.parametrize(("name", "question", "rows"), ROWS)
def test_several_values(agents, name, question, rows):
    answer = agents[name].ask_sync(question)
    assert answer.answered, answer.text
    assert list(answer.table.rows) == rows


@pytest.mark.parametrize(("name", "question", "reason"), REFUSALS)
def test_what_was_not_understood_is_named(agents, name, question, reason):
    answer = agents[name].ask_sync(question)
    assert not answer.answered, answer.text
    assert reason in answer.text


def test_the_right_table_is_picked(agents):
    assert agents["all"].ask_sync("how many Gentoo").value == 3
    assert agents["all"].ask_sync("total revenue in the North").value == 2200
    assert agents["all"].ask_sync("who earns the most").value == "Fay Singh"


def test_words_that_were_respelt_or_passed_over_are_reported(agents):
    assert '"salry" was read as "salary"' in agents["hr"].ask_sync("total salry").text
    answer = agents["medals"].ask_sync("how many silver did the delegation from Kenya get")
    assert answer.value == 7
    assert '"delegation"' in answer.text


def test_synonyms_name_a_column():
    agent = LmmAgent("Analyst", "Answer.")
    agent.ingest(Table(["k", "zq"], [["a", 1], ["b", 4]], synonyms={"zq": "carbon footprint"}))
    assert agent.ask_sync("total carbon footprint").value == 5


def test_a_column_of_unique_values_is_searched_by_whole_cell():
    agent = LmmAgent("Analyst", "Answer.")
    agent.ingest(Table(["sku", "price"], [[f"AB-{n}", n * 2] for n in range(6000)]))
    assert agent.ask_sync("price of ab 5123").value == 10246


@pytest.mark.parametrize("question", ["north or " * 300, "5 or " * 34, "9" * 2000, "?"])
def test_input_past_the_limits_is_refused(agents, question):
    assert agents["sales"].ask_sync(question).kind == "refusal"


def test_every_rule_of_the_grammar_has_a_meaning_and_every_meaning_a_rule():
    def names(node):
        yield from (name for _, name in node.complete if name)
        for following in node.following.values():
            yield from names(following)

    assert parsing.RULES
    assert set(names(chart._rules())) == set(chart._actions)


WORDS = sorted({word for _, question, _ in (*VALUES, *ROWS) for word in question.split()})


@settings(max_examples=250, deadline=None, derandomize=True, database=None)
@given(words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=9))
def test_any_words_get_an_answer_or_a_refusal(agents, words):
    answer = agents["all"].ask_sync(" ".join(words))
    assert not [step for step in answer.trace if step.kind == "error"]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(case=st.sampled_from(VALUES), place=st.sampled_from(["in Zanzibar", "for Qwerty Ltd"]))
def test_a_name_that_the_table_lacks_is_never_dropped(agents, case, place):
    name, question, _ = case
    assert not agents[name].ask_sync(f"{question.rstrip('?')} {place}").answered
