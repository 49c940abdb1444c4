"""Whatever reaches one of our parsers gives a result, a refusal or an ``LmmError``.

Inputs are made from each parser's grammar, or from well-formed ones by mutation. They are the same
in every run. For a longer search, under a cap on memory and processor time:

    (ulimit -v 4000000 -t 600; FUZZ_SEED=1 FUZZ_SCALE=100 pytest tests/test_fuzz.py)
"""

import io
import json
import math
import os
import random
import re
import zipfile
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Literal

import docx
import openpyxl
import pytest
import sympy

from lmm_agent import Answer, Document, Evidence, LmmAgent, LmmError, Table, tool
from lmm_agent.core.answer import Step, Usage
from lmm_agent.core.content import Text
from lmm_agent.core.limits import MAX_QUESTION_CHARS
from lmm_agent.core.toolset import ToolSet
from lmm_agent.declaring.functions import as_tool
from lmm_agent.language.dates import find_dates, find_durations
from lmm_agent.language.numbers import find_numbers
from lmm_agent.maths import answer_maths
from lmm_agent.providers.models.harness import tidy
from lmm_agent.providers.models.markup import SYNTAXES
from lmm_agent.providers.models.reply import Reply
from lmm_agent.serve.http import wire
from lmm_agent.serve.http.answers import answer_from_data, answer_to_data

SEED = os.environ.get("FUZZ_SEED", "0")
SCALE = int(os.environ.get("FUZZ_SCALE", "1"))
NOW = datetime(2024, 2, 29, 10, tzinfo=UTC)

# Characters that change length or class when their case changes, digits that int() rejects or that
# are not ASCII, invisible ones, and halves of a surrogate pair.
ODD_CHARACTERS = [
    *"İıſßẞǅ\u212aﬁ²③٣৪５𝟗½⅞Ⅻ−–’“…°µ€$%😀中",
    *"\0\x1b\x1c\x85\xa0\xad\u0301\u200b\u2028\u202e\ufeff\ud800\udcff\t\r\n",
    *"\"'\\/()[]{}<>*^.,:;=-+!?&|_",
]
ODD_NUMBERS = [
    *("0", "-0", "-1", "007", ".5", "0.0", "1/0", "0%", "1,2,3", "1e99", "1e999", "1e-999", "nan"),
    *("inf", "24", "60", "9999", "0000", "2147483648", "9" * 19, "9" * 99, "9" * 400, "half"),
    *("zero", "0th", "a trillion", "0001-01-01", "9999-12-31", "2023-02-29", "24:00", "23:59:60"),
]


def lines(text):
    return [line.strip() for line in re.split(r"\n| \| ", text.strip())]


QUANTITIES = lines("""
    twenty-five thousand and 3 1/2 | minus $1,200.50 or €5k | two and a half million km
    3 point five percent | the 21st of March 2024 at half past six in the evening | Q3 2023
    next Friday at 3 | 2024-03-04T15:30:00+02:00 | 04/05/26 10:15 pm | in 2 hours and 30 minutes
    3 weeks ago | the last 30 days | quarter to twelve tonight | this weekend | last September
    since 1999 | a year and a half from now | 1h30m | tomorrow at noon | 60 miles per hour
""")
SUMS = lines("""
    15% of 80 | increase 200 by 5% | percentage change from 50 to 75 | 12 is 30% of what
    52 choose 5 | 17 mod 5 | 5th root of 32 | log base 2 of 1024 | round pi to 3 decimal places
    0.75 as a fraction | factor 360 | is 97 prime? | gcd of 12, 18 and 30 | median of 3, 5 and 10
    convert 5 ft 10 in to cm | 100 F to C | 5 km + 300 m | 30 miles per gallon in km per litre
    days between 2024-01-01 and 1 March 2024 | 30 days after 15 January | 3pm + 90 minutes
    what day was 4 July 1976 | solve x + y = 10, x - y = 2 | solve x^2 < 4 | x^2 + 1 when x = 3
    expand (x + 2)^2 | second derivative of x^4 | multiply 6 by 7, then add 8
""")
REQUESTS = lines("""
    When does the ferry leave? | how much is a return ticket | Is the café open on Sundays?
    who built the harbour in 1887? | why was the pier closed | how many staff are in Oslo or Lima
    average salary by city | top 3 staff by salary | who joined since March 2021 | who is oldest?
    staff with age between 30 and 45 sorted by salary descending | what share of staff are remote
    who is older than Ann | ratio of salary in Oslo to Lima | and in Lima? | describe the staff
    cities with more than 2 staff | total salary per year | second highest salary
    staff in their 30s | who joined in the last 3 years | 2nd youngest
    names that start with A | how many more staff in Oslo than Lima | salary over 50k in Q1 2020
    remember that my desk is B12 | my desk is now C7 | where is my desk? | forget my desk
    what do you remember about me? | note that I'm allergic to nuts and my sister lives in York
    book the blue room for 6 people tomorrow at 3pm | book the red room | four | yes
    weather in Oslo and Lima | add 2 and 3, then add 4 to it | don't cancel order 7
    cancel order 7 | set a timer for 2 hours saying "tea is ready" | average the scores [1, 2.5, 3]
    pay $30.50 to ann@example.com on 9 April at a rate of 5% | wait for 3 days at high priority
""")
CELLS = lines("""
    12 | -3.5 | 1.234,56 | 1 200 | (45) | $1,200.50 | 15% | 5 kg | 12 (est.) | 1e5 | 3 1/2 | 2.5M
    2024-03-04 | 03/04/2024 | 4 March 2024 | Mar-24 | 2024-03-04T15:30:00+02:00 | 4.3.24 9:05 pm
    1:02:03 | yes | FALSE | n/a | - | +44 20 7946 0000 | 1990s | Total | Oslo
""")
HEADER = ["name", "city", "age", "salary", "joined", "remote"]
STAFF = [
    ["Ann", "Oslo", "41", "52000.5", "2020-03-04", "yes"],
    ["Bo", "Lima", "29", "0", "2021-11-30", "no"],
    ["Cy", "Oslo", "", "61000", "", "yes"],
    ["Di", "New York", "35", "", "2023-01-01", ""],
]
HARBOUR = (
    "The ferry leaves at 7 am. A return ticket costs $12.50.\n\nThe café is not open on Sundays. "
    "Ada Byrne built the harbour in 1887. The pier was closed because of a storm."
)


def book_room(room: str, people: int, start: datetime):
    """Book a meeting room."""


def get_weather(city: str):
    """Get the weather in a city."""
    return "sunny"


def add(a: float, b: float):
    """Add two numbers."""
    return a + b


@tool(confirm=True)
def cancel_order(order_id: int):
    """Cancel an order."""


def set_timer(minutes: int, message: str = "", loud: bool = False):
    """Set a timer."""


def average_scores(scores: list[float]):
    """Average some scores."""


def pay(dollars: Decimal, email: str, day: date, rate: float = 0.0):
    """Make a payment."""


def wait(duration: timedelta, priority: Literal["low", "high"] = "low"):
    """Wait for a while."""


TOOLS = [book_room, get_weather, add, cancel_order, set_timer, average_scores, pay, wait]


def mutated(rng, text, others):
    """The text after a few edits, which may bring in parts of ``others``."""
    for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 4])):
        text = edited(rng, text, others)[:MAX_QUESTION_CHARS]
    return text


def edited(rng, text, others):
    pieces = re.findall(r"\d+|[^\W\d]+|.", text, re.DOTALL) or [""]
    start = rng.randrange(len(pieces))
    end = start + rng.choice([1, 1, 2, 4])
    part, other = "".join(pieces[start:end]), rng.choice(others)
    numbers = [at for at, piece in enumerate(pieces) if piece.isdigit()] or [start]
    match rng.randrange(16):
        case 0 | 1:
            del pieces[start:end]
        case 2 | 3:
            pieces.insert(start, rng.choice(ODD_CHARACTERS))
        case 4 | 5 | 6 | 7:
            pieces[rng.choice(numbers)] = rng.choice(ODD_NUMBERS)
        case 8 | 9 | 10:
            pieces.insert(start, f" {rng.choice(other.split() or [''])} ")
        case 11:
            pieces[start:] = [" ", *other.split(" ", rng.randrange(4))[-1:]]
        case 12:
            pieces.append(rng.choice([" ", " and ", ", then ", " or "]) + other)
        case 13:
            lookalikes = {"i": rng.choice("İı"), "s": "ſ", "k": "\u212a", "1": "١", "2": "²"}
            pieces[start:end] = [part.translate(str.maketrans(lookalikes))]
        case 14:
            pieces[start:end] = [part.upper()]
        case 15:
            room = rng.choice([20, 100, 300, MAX_QUESTION_CHARS - len(text)])
            pieces.insert(start, part * (room // (len(part) or 1)))
    return "".join(pieces)


def derived(rng, grammar, symbol="START", depth=0):
    """A sentence of a grammar. Each symbol's first rule ends the recursion."""
    rule = grammar[symbol][0] if depth > 4 else rng.choice(grammar[symbol])
    return re.sub("|".join(grammar), lambda match: derived(rng, grammar, match[0], depth + 1), rule)


IKL = {
    "START": lines("""
        COLUMN/VALUE | */VALUE | START START | (and START START) | (or START START) | (not START)
        (num FIELD SIGN VALUE) | (num FIELD SIGN VALUE) | (num FIELD SIGN (cell FIELD)) | (or)
        (empty COLUMN) | (words COLUMN VALUE) | (rows VALUE 1) | (next START) | (before START)
    """),
    "FIELD": lines("COLUMN | COLUMN | (year COLUMN) | (month COLUMN) | (number COLUMN)"),
    "COLUMN": HEADER,
    "SIGN": lines("gt | le | eq | != | <"),
    "VALUE": [*lines('Oslo | "New York" | A* | * | "" | yes | 2021-11'), *ODD_NUMBERS],
}
ARITHMETIC = {
    "START": lines("""
        TERM | TERM | TERM | TERM UNIT to UNIT | TERM UNIT + TERM UNIT | is TERM > TERM
        log base NUMBER of NUMBER | differentiate FORMULA | FORMULA when x = TERM
    """),
    "FORMULA": lines("x | x^2 - NUMBER | FORMULA + FORMULA | TERM / (FORMULA) | FUNCTION(FORMULA)"),
    "TERM": lines("""
        NUMBER | NUMBER | NUMBER | NUMBER | (TERM) | -TERM | TERM! | TERM% | TERM + TERM
        TERM * TERM | TERM / TERM | TERM^TERM | TERM mod TERM | FUNCTION(TERM) | TERM% of TERM
    """),
    "FUNCTION": lines("sqrt | ln | log | tan | asin | abs | floor | round | exp"),
    "UNIT": lines("km | F | C | hours | months | mpg | degrees"),
    "NUMBER": ["2", "0", "1", "0.5", "-8", "pi", "e", "i", "1e99", "1e-99", "9" * 30],
}


@pytest.fixture
def rng():
    return random.Random(SEED)


def each(count, make, check):
    """Check that many inputs. A failure names the one that caused it."""
    for _ in range(count * SCALE):
        given = make()
        try:
            check(given)
        except Exception as error:
            error.add_note(f"The input was {given!a}")
            raise


def variants(rng, seeds):
    return lambda: mutated(rng, rng.choice(seeds), seeds)


def assert_sound(answer):
    assert answer.text
    is_rejected = re.match(rf"({'|'.join(f.__name__ for f in TOOLS)}) .*invalid arg", answer.text)
    assert answer.kind != "error" or is_rejected, answer.text
    assert not [step.summary for step in answer.trace if " could not bid: " in step.summary]
    json.dumps(answer.to_dict(), allow_nan=False)


def test_requests(rng):
    with LmmAgent(tools=TOOLS, approve=lambda call: True, clock=lambda: NOW) as agent:
        agent.ingest(Document(id="harbour", title="Harbour", text=HARBOUR))
        agent.ingest(Table(HEADER, STAFF, name="staff"))
        chat = agent.conversation()
        each(
            100,
            variants(rng, [*REQUESTS, *REQUESTS, *QUANTITIES]),
            lambda text: assert_sound(agent.ask_sync(text, conversation=chat)),
        )


def test_requests_about_odd_documents_and_tables(rng):
    def sources():
        header = [mutated(rng, name, HEADER)[:50] for name in HEADER]
        rows = [[mutated(rng, c, CELLS) if rng.random() < 0.2 else c for c in r] for r in STAFF]
        return mutated(rng, HARBOUR, QUANTITIES), header, rows, rng.sample(REQUESTS[:22], 6)

    def check(given):
        text, header, rows, requests = given
        with LmmAgent(clock=lambda: NOW) as agent:
            with suppress(LmmError):
                agent.ingest(Document(id="harbour", title="Harbour", text=text))
            with suppress(LmmError):
                agent.ingest(Table(header, rows, name="staff"))
            for request in requests:
                assert_sound(agent.ask_sync(request))

    each(3, sources, check)


SHOP_REQUESTS = lines("""
    total amount of the orders of customers in Oslo | customers who have no orders
    which customer has the most orders? | customers whose total is above the average
    the city of the customer of order 2 | number of orders for each customer, most first
    is amount correlated with quantity? | trend of amount by month | forecast amount for next year
    are there outliers in amount? | why did amount fall in March? | plot amount by month
    running total of amount by day | what tables are there?
    All cats are animals. Tom is a cat. Is Tom an animal? | Is Ann a member? | who is a member?
    If it rains then the pier is not open. The pier is open. Does it rain? | can Bo borrow books?
    I am 16 and I returned it after 40 days. Can I get a refund? | how much is the fine for 5 days?
    where was the builder of the harbour born? | which came first, the harbour or the pier?
    which documents mention the ferry | summarise the rules | tell me more | and the pier?
    remind me to call Bo every weekday at 9 until June | in 2 hours cancel order 7 | list my jobs
    "big" means amount over 100 | no, I meant the total amount | forget the word big
    if the weather in Oslo is sunny, cancel order 7, otherwise add 1 and 2 | sorry, order 8
    the total amount times 2 | integrate x^2 from 0 to 3 | inverse of [[1, 2], [3, 4]]
""")
RULES = """# Rules

Every student is a member. Members can borrow books unless they owe a fine. Ann is a student.
Bo is not a member. Ada Byrne was born in Cork in 1850. The pier was built in 1901.

## Refunds

You can get a refund if you are over 18 and return the item within 30 days, except for:

- gift cards
- sale items

The fine is $2 a day, up to $20.
"""


def test_requests_for_joins_proofs_analysis_and_jobs(rng, tmp_path):
    (tmp_path / "rules.md").write_text(RULES)
    customers = [[1, "Ann", "Oslo"], [2, "Bo", "Lima"], [3, "Cy", "Oslo"]]
    orders = [[n, n % 2 + 1, f"2023-{n:02}-05", n * 37 % 11 * 20, n % 4] for n in range(1, 13)]
    with LmmAgent(tools=TOOLS, approve=lambda call: True, clock=lambda: NOW) as agent:
        agent.ingest(
            tmp_path,
            Document(id="harbour", title="Harbour", text=HARBOUR),
            Table(["id", "name", "city"], customers, name="customers"),
            Table(["id", "customer_id", "day", "amount", "quantity"], orders, name="orders"),
        )
        chat = agent.conversation()
        each(
            60,
            variants(rng, SHOP_REQUESTS),
            lambda text: assert_sound(agent.ask_sync(text, conversation=chat)),
        )


@pytest.mark.parametrize(
    "text", [f"who is {'older ' * 60}than Ann", f"which city has the {'most ' * 25}staff?"]
)
def test_rankings_that_pile_up_are_refused(text):
    with LmmAgent() as agent:
        agent.ingest(Table(HEADER, STAFF, name="staff"))
        assert not agent.ask_sync(text).answered


FILES = {
    "a.md": f"---\ntitle: Rules\ndate: 2024-01-02\n---\n{RULES}\n"
    "| a | b |\n|---|--:|\n| 1 | 2 |\n\n"
    "> 1. [link](x.md#y) `code`\n\nTerm\n: meaning\n\n```sh\nls\n```\n<details>More</details>",
    "a.txt": "1. LOANS\n========\n\n  -f, --force   Do it at once.\n\nQ: Why?\nA: It costs\n$5.\n"
    "\nName    Fee\n----    ---\nAnn     12\n\n\f  Page 2\n(a) first\n(b) second",
    "a.rst": "=====\nRules\n=====\n\n.. _top:\n.. option:: -f <n>\n\n   Force :ref:`it <top>`.\n\n"
    "+---+---+\n| a | b |\n+===+===+\n| 1 | 2 |\n+---+---+\n\n=== ===\na   b\n=== ===\n\n"
    ".. list-table::\n   :header-rows: 1\n\n   * - a\n     - b\n\n:key: value\n\nSee::\n\n  ls\n",
    "a.html": '<meta charset="utf-8"><h1 id="a">Rules</h1><dl><dt>fee<dd>It is&#160;5.</dl>'
    '<ol start="3"><li value="7">One<ul><li>Two</ul></ol><table><tr><th colspan="2">a<tr>'
    '<td rowspan="2">1<td>2<tr><td>3</table><pre>x</pre><p><a href="#a">Up</a><sup>2</sup>',
    "a.1": ".TH LS 1\n.de XX\n.B \\\\$1\n..\n.ds v 1.0\n.nr n 2\n.SH NAME\nls \\- list \\*v\n"
    ".TP 8\n.BR \\-a , \\fIall\\fP\nShow \\(em \\[u00E9] \\N'65'\\h'2n'.\n"
    ".if \\nn>1 \\{\\\n.XX a\n.\\}\n"
    ".RS 4\n.IP \\(bu 2\nOne\n.RE\n.TS\ntab(;);\nl l.\na;T{\nb\nT}\n.TE\n",
    "b.1": ".Dd May 1, 2020\n.Dt LS 1\n.Sh NAME\n.Nm ls\n.Nd list\n.Bl -tag -width 4n\n"
    ".It Fl a Op Ar file Ns , Xr ls 1\nShow\n.Dq all .\n.El\n.Bl -column a b\n.It 1 Ta 2\n.El\n",
    "a.ipynb": '{"nbformat": 4, "cells": [{"cell_type": "markdown", "source": ["# A\\n", "Is 1."]},'
    ' {"cell_type": "code", "source": "1", "outputs": [{"text": ["1"], "data": {"a": 1}}]}]}',
    "a.csv": 'Staff list\n\nname,pay,joined\nAnn,"1,200.5",2020-03-04T10:00:00+02:00\n'
    '"B ""o""\nx",7,03/04/2021\nTotal,1207.5,\n',
    "a.tsv": "sep=;\nname;pay;pay\nAnn;1.200,5;5 %\nBo;(7);1:02:03\n# note\n",
    "a.json": '{"data": [{"a": 1, "b": {"c": [1, 2], "d": null}}, {"a": 2.5, "e": [{"f": 1}]}]}',
    "a.jsonl": '{"a": 1, "b": "2020-01-02"}\n{"a": 2, "c": true}\n',
}


def check_file(path):
    """Whatever is in it, it is read or skipped with a reason, and can then be asked about."""
    with LmmAgent(clock=lambda: NOW) as agent:
        report = agent.ingest(path)
        assert report.added or report.skipped
        assert not [s for s in report.skipped if re.search(r"[a-z]Error\b", str(s))], report.skipped
        for request in ("what is the fee?", "total pay"):
            assert_sound(agent.ask_sync(request))


@pytest.mark.parametrize("name", FILES)
def test_text_files(rng, tmp_path, name):
    def check(text):
        (tmp_path / name).write_bytes(text.encode(errors="ignore"))
        check_file(tmp_path / name)

    each(5, lambda: mutated(rng, FILES[name], [FILES[name]]), check)


def office_file(name):
    if name.endswith("docx"):
        made = docx.Document()
        made.add_heading("Fees", 2)
        made.add_paragraph("The fee is $5.", style="List Number")
        table = made.add_table(2, 2)
        table.cell(0, 0).merge(table.cell(0, 1)).text = "pay"
    else:
        made = openpyxl.Workbook()
        for row in (["name", "pay", "joined"], ["Ann", 0.5, date(2020, 3, 4)], ["Bo", "=B2*2"]):
            made.active.append(row)
        made.active["B2"].number_format = "0.0%"
        made.active.merge_cells("A3:A4")
    made.save(whole := io.BytesIO())
    with zipfile.ZipFile(whole) as archive:
        return {part: archive.read(part) for part in archive.namelist()}


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("a.docx", "word/document.xml"),
        ("a.docx", "word/numbering.xml"),
        ("a.xlsx", "xl/worksheets/sheet1.xml"),
        ("a.xlsx", "xl/styles.xml"),
    ],
)
def test_office_files(rng, tmp_path, name, part):
    parts = office_file(name)
    values = list(re.finditer(r'(?<==")(?!http|urn)[^"]*(?=")|(?<=>)[^<\s]+', parts[part].decode()))

    def make():
        text = parts[part].decode()
        for value in sorted(rng.sample(values, 1 + len(values) // 30), key=lambda m: -m.start()):
            odd = rng.choice([*ODD_NUMBERS, "", "A1:C99999", rng.choice(values)[0]])
            text = text[: value.start()] + odd + text[value.end() :]
        return text

    def check(text):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for inner, data in (parts | {part: text}).items():
                archive.writestr(inner, data)
        check_file(tmp_path / name)

    each(3, make, check)


def test_maths(rng):
    def check(text):
        if (answer := answer_maths(text, now=NOW)) is not None:
            assert_sound(answer)

    each(40, variants(rng, SUMS), check)
    each(20, lambda: derived(rng, ARITHMETIC), check)


def test_numbers_and_dates(rng):
    def check(text):
        numbers = find_numbers(text)
        assert all(math.isfinite(number.value) for number in numbers)
        for found in (numbers, find_durations(text), find_dates(text, now=NOW, prefer="future")):
            assert all(0 <= item.start < item.end <= len(text) for item in found)
            assert all(one.end <= other.start for one, other in pairwise(found))

    each(300, variants(rng, QUANTITIES), check)


def test_ikl(rng):
    table = Table(HEADER, STAFF, name="staff")

    def check(query):
        with suppress(LmmError):
            assert set(table.query(query).rows) <= set(table.rows)

    each(200, lambda: mutated(rng, derived(rng, IKL), IKL["START"]), check)


def test_cell_typing(rng):
    def column():
        usual = rng.choice(CELLS)
        return [mutated(rng, usual, CELLS) for _ in range(rng.choice([1, 2, 5]))]

    def check(cells):
        with suppress(LmmError):
            table = Table(["n", "cell"], [[f"row {n}", cell] for n, cell in enumerate(cells)])
            assert all(len(row) == len(table.header) for row in table.rows)
            assert str(table)
            assert str(table.profile())

    each(100, column, check)


def test_calls_that_a_model_writes_as_text(rng):
    tools = ToolSet(map(as_tool, TOOLS))
    calls = [("add", {"a": 2, "b": 3.5}), ("functions.average_score", {"scores": [1, {"k": "é"}]})]
    seeds = [syntax.write(*call) for syntax in SYNTAXES for call in calls]
    seeds += [f"```json\n{json.dumps({'name': n, 'arguments': a})}\n```" for n, a in calls]
    seeds += ['<think>hm</think>[{"function": {"name": "pay", "arguments": "{}"}}]']

    def check(text):
        reply = tidy(Reply([Text(text)], finish_reason="stop", usage=Usage()), tools)
        assert reply.parts

    each(500, variants(rng, seeds), check)
    for syntax in SYNTAXES:
        check(syntax.write("add", {"a": 7}).replace("7", "[" * 100_000))


ROOTS = sympy.FiniteSet(sympy.Symbol("x", real=True) ** 2 + 0.5, sympy.sqrt(2))
ANSWER = Answer(
    answered=True,
    text="yes",
    value=[NOW, timedelta(1), Decimal("1.5"), Fraction(1, 3), {"k": (1, None)}, ROOTS],
    table=Table(HEADER, STAFF[:1]),
    evidence=(Evidence("a.md", "yes", 0, 3, line=1),),
    trace=(Step("model", "asked", {"provider": "p", "model": "m", "input_tokens": 1}),),
)
ODD_DATA = [
    None,
    True,
    -1,
    0,
    2**36,
    10**400,
    1e308,
    "",
    "\ud800",
    "sNaN",
    b"x",
    [],
    [[]],
    {},
    {"$type": 1},
]


def test_rpc_bodies(rng):
    def damaged(body):
        body = bytearray(body)
        for _ in range(rng.choice([1, 1, 2, 8])):
            at = rng.randrange(len(body) + 1)
            body[at : at + rng.randrange(3)] = rng.randbytes(rng.randrange(3)) * rng.choice([1, 50])
        return bytes(body)

    def check(body):
        for read in (wire.read_call, wire.read_cbor, wire.read_json):
            with suppress(LmmError):
                assert json.dumps(read(body), default=bytes.hex)

    data = answer_to_data(ANSWER)
    bodies = [wire.write_call("ask", "hello", 2**70), wire.write_cbor(data), wire.write_json(data)]
    each(500, lambda: damaged(rng.choice(bodies)), check)


def test_rpc_answers(rng):
    def altered(data):
        if not data or not isinstance(data, dict | list) or rng.random() < 0.05:
            return rng.choice(ODD_DATA)
        copy = data.copy()
        key = rng.choice(list(data) if isinstance(data, dict) else range(len(data)))
        copy[key] = altered(data[key])
        return copy

    def check(data):
        with suppress(LmmError):
            answer = answer_from_data(data)
            assert isinstance(answer.confidence, int | float)
            json.dumps(answer.to_dict())
            assert all(isinstance(evidence.location, str) for evidence in answer.evidence)

    sound = answer_to_data(ANSWER)
    assert answer_from_data(sound).to_dict() == ANSWER.to_dict()  # or any change would be refused
    each(300, lambda: altered(sound), check)
