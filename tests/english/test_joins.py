"""Questions across related tables, asked of files and of a database with the same rows."""

import csv
import sqlite3
from contextlib import closing

import pytest

from lmm_agent import LmmAgent

from .corpus import plain

LIBRARY = {
    "authors": """author_id,name,country|1,Ada Voss,Chile|2,Bo Lind,Peru|3,Cy Marsh,Chile
        |4,Di Roth,Mali""",
    "genres": "genre_id,name|1,Crime|2,Poetry|3,Travel",
    "books": """book_id,title,author_id,genre_id,pages,price|1,Bo Lind,1,1,300,10
        |2,Crime of Salt,1,2,90,8|3,Low Tide,1,1,420,12|4,Ember,2,2,120,20
        |5,Far North,3,1,210,15""",
    "members": """member_id,first_name,last_name,city,age|1,Eve,Hart,Oslo,34|2,Flo,Iyer,Rome,19
        |3,Gus,Jung,Oslo,52|4,Hal,Kern,Bern,41""",
    "orders": """order_id,member_id,book_id,order_date,quantity,unit_price|1,1,1,2023-02-01,1,10
        |2,1,4,2023-06-09,2,20|3,2,1,2024-01-15,3,10|4,3,3,2024-03-02,1,12|5,1,3,2024-03-20,1,12""",
}
STAFF = {
    "staff": """name,dept,salary,manager|Ivy,Lab,40,Jo|Jo,Lab,70,Kit|Kit,Desk,95,|Lou,Desk,30,Kit
        |Max,Desk,50,Lou"""
}
AIR = {
    "airports": "code,name,city|OSL,Gardermoen,Oslo|FCO,Fiumicino,Rome|BRN,Belp,Bern",
    "flights": """flight_id,origin,destination,delay|1,OSL,FCO,5|2,OSL,BRN,45|3,FCO,OSL,10
        |4,OSL,FCO,0|5,BRN,FCO,20""",
}
TOWNS = {
    "towns": """town,year,month,population,sales,rent|Ayr,2020,1,50,1,7|Ayr,2020,2,51,2,7
        |Ayr,2021,1,52,3,7|Ayr,2021,2,53,4,7|Rye,2020,1,20,5,3|Rye,2020,2,21,6,4
        |Rye,2021,1,22,7,5|Rye,2021,2,23,8,8"""
}
CENSUS = {"census": "date,pop|2010-01-01,300|2010-02-01,301|2011-01-01,305|2011-02-01,306"}
GEMS = {"gems": "colour,price|red,10|red,10|red,40|blue,30|blue,50|green,5"}
GARAGE = {
    "customers": "customer_id,name|1,Ann Moss|2,Ben Reid",
    "vehicles": """vehicle_id,customer_id,registration,model_year|1,1,YAB KLM,2019|2,2,YCD NPR,2009
        |3,1,YEF STK,2021""",
    "mechanics": "mechanic_id,name,hourly_rate|1,Tom Fox,30|2,Una Nair,50",
    "jobs": """job_id,vehicle_id,mechanic_id,labour_hours,total_cost,status,closed_on
        |1,1,1,2,100,open,|2,2,2,7,900,completed,2024-01-05|3,3,2,1,60,cancelled,
        |4,2,2,3,200,cancelled,""",
}
SHOP = {
    "products": "product,category,price|Ridge,tent,189|Spark,stove,30|Frost,bag,159|Peak,tent,349",
    "customers": "customer,name|ann,Ann Moss|bob,Bob Reid",
    "orders": "order,customer,product,paid|1041,ann,Ridge,189|1042,ann,Spark,30|2001,bob,Frost,159",
}
UNPAID = SHOP | {"orders": "order,customer,product|1041,ann,Ridge|1042,ann,Spark|2001,bob,Frost"}
# The price is not in the orders. The dearest book, the most titles and the most copies all differ.
BOOKSHOP = {
    "authors": "author_id,name|1,Ada Voss|2,Bo Lind",
    "books": """book_id,title,author_id,genre,price|1,Low Tide,1,crime,12|2,Far North,1,travel,20
        |3,Ember,2,poetry,8|4,High Plains,2,travel,25""",
    "customers": "customer_id,name,city|1,Eve Hart,Oslo|2,Kit Moor,Lima|3,Ivy Stone,Oslo",
    "orders": """order_id,customer_id,book_id,order_date,quantity|1,1,1,2024-02-10,2
        |2,1,2,2024-06-03,1|3,2,3,2024-09-21,5|4,2,3,2025-01-19,2|5,2,1,2025-05-07,2
        |6,2,3,2025-06-01,1|7,3,3,2025-12-02,1""",
}
MUSIC = {
    "genres": "genre_id,name|1,Rock|2,Rock And Roll|3,Jazz",
    "tracks": "track_id,title,genre_id|1,Ember,1|2,Low Tide,2|3,Far North,3",
    "invoices": "invoice_id,invoice_date|1,2024-05-01|2,2025-02-03|3,2025-08-09",
    "invoice_lines": """line_id,invoice_id,track_id,unit_price,quantity|1,1,3,5,1|2,2,1,3,2
        |3,3,2,2,1""",
}
ANONYMOUS = {
    "authors": "author_id,name|1,Ada Voss|2,Bo Lind",
    "books": "book_id,title,author_id|1,Low Tide,1|2,Ember,|3,Far North,2|4,Salt,1",
}
STATES = {
    "states": "state_id,name|1,Ohio|2,Indiana",
    "counties": "county_id,name,state_id,population|1,Lake,1,70|2,Clark,1,40|3,Ohio,2,5|4,Jay,2,90",
}

ANSWERS = [
    (ANONYMOUS, "books with no author", [["Ember"]]),
    (ANONYMOUS, "how many books have no author", [[1]]),
    (STAFF, "staff who report to nobody", [["Kit"]]),
    (STAFF, "who is managed by nobody", [["Kit"]]),
    (BOOKSHOP, "which months had revenue over 23", [["2024-02"], ["2024-09"], ["2025-05"]]),
    (STATES, "largest county in Ohio by population", [["Lake"]]),
    (STATES, "which states have a population over 100", [["Ohio"]]),
    (STATES, "which states have a county with a population over 80", [["Indiana"]]),
    (SHOP, "average spend per customer", [[189]]),
    (SHOP, "who spent the most", [["ann", "Ann Moss"]]),
    (BOOKSHOP, "average spend per customer", [[46.666667]]),
    (BOOKSHOP, "who spent the most", [["Kit Moor"]]),
    (BOOKSHOP, "share of 2025 revenue from crime", [[42.857143]]),
    (MUSIC, "share of 2025 revenue from Rock", [[75]]),
    (SHOP, "who ordered a stove?", [["ann", "Ann Moss"]]),
    (SHOP, "which customers ordered a tent?", [["Ann Moss"]]),
    (SHOP, "how much has each customer paid?", [["Ann Moss", 219], ["Bob Reid", 159]]),
    (SHOP, "how much has each customer spent?", [["Ann Moss", 219], ["Bob Reid", 159]]),
    (CENSUS, "total pop in February 2010", [[301]]),
    (SHOP, "total paid by category", [["tent", 189], ["bag", 159], ["stove", 30]]),
    (SHOP, "total paid by Ann Moss", [[219]]),
    (SHOP, "who ordered a stove? >> break that down by category", [["stove", 1]]),
    (BOOKSHOP, "which customer spent the most?", [["Kit Moor"]]),
    (BOOKSHOP, "which customers spent over 42", [["Eve Hart"], ["Kit Moor"]]),
    (BOOKSHOP, "how much did Eve Hart pay?", [[44]]),
    (BOOKSHOP, "revenue by genre", [["poetry", 72], ["crime", 48], ["travel", 20]]),
    (BOOKSHOP, "total revenue in 2024", [[84]]),
    (BOOKSHOP, "which author sold the most books?", [["Bo Lind"]]),
    (BOOKSHOP, "which city orders the most?", [["Lima"]]),
    (BOOKSHOP, "who bought more than 5 books", [["Kit Moor"]]),
    (BOOKSHOP, "how many copies of Low Tide were sold?", [[4]]),
    (BOOKSHOP, "which books sold more than 3 copies", [["Ember"], ["Low Tide"]]),
    (BOOKSHOP, "how many books were sold", [[14]]),
    (BOOKSHOP, "how many books have never been sold", [[1]]),
    (BOOKSHOP, "how many different books did Kit Moor buy", [[2]]),
    (BOOKSHOP, "what did Eve Hart order?", [["Far North"], ["Low Tide"]]),
    (BOOKSHOP, "who bought Ember? >> break that down by city", [["Lima", 1], ["Oslo", 1]]),
    (TOWNS, "average yearly total sales", [[18]]),
    (TOWNS, "total population in February 2020", [[72]]),
    (GEMS, "is price higher for colour red than for colour blue?", [["blue", 40], ["red", 20]]),
    (GARAGE, "who owns the oldest vehicle", [["Ben Reid"]]),
    (GARAGE, "which customers own more than one vehicle", [["Ann Moss"]]),
    (GARAGE, "top 2 customers by total cost", [["Ben Reid", 1100], ["Ann Moss", 160]]),
    (GARAGE, "the total cost of cancelled jobs", [[260]]),
    (GARAGE, "how many hours did Una Nair work", [[11]]),
    (GARAGE, "which mechanics charge more than the average hourly rate", [["Una Nair"]]),
    (GARAGE, "which mechanic has the most open jobs", [["Tom Fox"]]),
    (LIBRARY, "How many books does Bo Lind have?", [[1]]),
    (LIBRARY, "list the books by Bo Lind", [["Ember"]]),
    (LIBRARY, "how many crime books are there", [[3]]),
    (LIBRARY, "Which author has the most books?", [["Ada Voss"]]),
    (LIBRARY, "authors with at least 2 books", [["Ada Voss"]]),
    (LIBRARY, "authors with fewer than 2 books", [["Bo Lind"], ["Cy Marsh"], ["Di Roth"]]),
    (LIBRARY, "which authors have no books", [["Di Roth"]]),
    (LIBRARY, "which books have never been ordered", [["Crime of Salt"], ["Far North"]]),
    (LIBRARY, "which authors have both crime and poetry books", [["Ada Voss"]]),
    (LIBRARY, "which authors have crime books but not poetry books", [["Cy Marsh"]]),
    (LIBRARY, "titles of books ordered by Eve Hart", [["Bo Lind"], ["Ember"], ["Low Tide"]]),
    (LIBRARY, "what is the country of the author of Ember", [["Peru"]]),
    (LIBRARY, "total pages of books ordered by members in Oslo", [[840]]),  # each book once
    (LIBRARY, "number of books by genre", [["Crime", 3], ["Poetry", 2]]),
    (LIBRARY, "revenue by genre", [["Crime", 64], ["Poetry", 40]]),
    (LIBRARY, "which year had the most revenue", [[2024]]),
    (LIBRARY, "what share of revenue was poetry in 2023", [[80]]),
    (LIBRARY, "books longer than the average for their genre", [["Ember"], ["Low Tide"]]),
    (LIBRARY, "average number of books per author", [[1.666667]]),
    (LIBRARY, "revenue in 2023 >> and in 2024?", [[54]]),
    (LIBRARY, "total revenue >> break that down by city", [["Oslo", 74], ["Rome", 30]]),
    (LIBRARY, "number of books by genre >> as a percentage", [["Crime", 60], ["Poetry", 40]]),
    (LIBRARY, "revenue by book >> only the top 2", [["Bo Lind", 40], ["Ember", 40]]),
    (LIBRARY, "how many members are in Rome >> show all rows", [[2, "Flo", "Iyer", "Rome", 19]]),
    (LIBRARY, "what was the date of Eve Hart's last order", [["2024-03-20"]]),
    (LIBRARY, "how long is the average crime book", [[310]]),
    (LIBRARY, "what percentage of books are by Ada Voss", [[60]]),
    (LIBRARY, "how many books does Dr Voss have", [[3]]),
    (STAFF, "salary of the manager of Ivy", [[70]]),
    (STAFF, "Ivy's manager's manager", [["Kit"]]),
    (STAFF, "who manages Lou", [["Kit"]]),
    (STAFF, "whom does Lou manage", [["Max"]]),
    (STAFF, "who reports to Kit", [["Jo"], ["Lou"]]),
    (STAFF, "who earns more than the average salary of their dept", [["Jo"], ["Kit"]]),
    (STAFF, "how many staff are in the dept of the highest paid employee", [[3]]),
    (AIR, "how many flights from Oslo", [[3]]),
    (AIR, "how many flights to Oslo", [[1]]),
    (AIR, "how many flights from Oslo to Rome", [[2]]),
    (AIR, "which flight has the worst delay >> what is its destination", [["BRN", "Belp"]]),
]
REFUSALS = [
    (BOOKSHOP, "top customer in each city by revenue", "within each group"),
    (BOOKSHOP, "customers who bought every genre", "every"),
    (BOOKSHOP, "top 2 genres by revenue in each city", "within each group"),
    (LIBRARY, "authors whose books all have over 200 pages", "all"),
    (LIBRARY, "authors where all books have over 200 pages", "no other"),
    (BOOKSHOP, "which customers like it", "like"),
    (BOOKSHOP, "which customers bought it", "no earlier answer"),
    (BOOKSHOP, "how many customers bought that book", "no earlier answer"),
    (BOOKSHOP, "which customers live there", "no earlier answer"),
    (UNPAID, "who spent the most", "spent"),
    (
        BOOKSHOP,
        "who bought Ember? >> what is the weight of the books? >> break that down by city",
        "no earlier answer",
    ),
    (SHOP, "who ordered a stove? >> what is the weight of a tent? >> by category", "no earlier"),
    (UNPAID, "how much has each customer spent?", "neither what was paid"),
    (BOOKSHOP, "break that down by city", "no earlier answer"),
    (CENSUS, "total pop after March 2010", 'once for each "date"'),
    (CENSUS, "total pop in 2010", 'once for each "date"'),
    (TOWNS, "total population in 2020", 'once for each "month"'),
    (AIR, "how many flights does Fiumicino have", "Do you mean"),
    (LIBRARY, "how many books does Ursula Quill have", '"Ursula'),
    (LIBRARY, "which author has the most awards", '"awards"'),
    (STAFF, "average salary in my dept", '"my"'),
]


def rows_of(text):
    return [line.strip().split(",") for line in text.split("|")]


def as_files(tables, folder):
    for name, text in tables.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows_of(text))
    return folder


def as_database(tables, folder):
    with closing(sqlite3.connect(folder / "data.sqlite")) as database, database:
        for name, text in tables.items():
            header, *rows = rows_of(text)
            cells = [[int(c) if c.isdigit() else c or None for c in row] for row in rows]
            database.execute(f"CREATE TABLE {name} ([{'], ['.join(header)}])")
            database.executemany(
                f"INSERT INTO {name} VALUES ({','.join('?' * len(header))})", cells
            )
    return folder / "data.sqlite"


@pytest.fixture(scope="module", params=[as_files, as_database])
def ask(request, tmp_path_factory):
    agents = {}

    def last_answer(tables, turns):
        if id(tables) not in agents:
            agents[id(tables)] = LmmAgent()
            agents[id(tables)].ingest(request.param(tables, tmp_path_factory.mktemp("tables")))
        agent = agents[id(tables)]
        chat = agent.conversation()
        return [agent.ask_sync(turn, conversation=chat) for turn in turns.split(" >> ")][-1]

    return last_answer


@pytest.mark.parametrize(("tables", "question", "rows"), ANSWERS, ids=[c[1] for c in ANSWERS])
def test_answers(ask, tables, question, rows):
    answer = ask(tables, question)
    assert answer.answered, answer.text
    assert sorted(plain(answer.table.rows)) == sorted(rows), answer.text


@pytest.mark.parametrize(("tables", "question", "reason"), REFUSALS, ids=[c[1] for c in REFUSALS])
def test_refusals(ask, tables, question, reason):
    answer = ask(tables, question)
    assert not answer.answered, answer.text
    assert reason in answer.text


@pytest.mark.parametrize(
    ("tables", "question", "reading"),
    [
        (LIBRARY, "which authors have no books", "where there is no row of books"),
        (LIBRARY, "authors with at least 2 books", "where number of rows in books is at least 2"),
        (STAFF, "salary of the manager of Ivy", "the staff.manager.salary where staff.name is Ivy"),
        (AIR, "how many flights from Oslo to Rome", "flights.origin.city is Oslo"),
    ],
)
def test_the_reading_can_be_checked(ask, tables, question, reading):
    assert reading in ask(tables, question).text


def test_a_computed_revenue_says_what_it_is(ask):
    assert "unit_price times quantity" in ask(LIBRARY, "total revenue").text


def test_a_plainer_reading_is_surer(ask):
    plain_one, terse = ask(LIBRARY, "how many books"), ask(LIBRARY, "books Voss how many")
    assert terse.value == 3
    assert plain_one.confidence > terse.confidence
