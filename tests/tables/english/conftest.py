import pytest

from lmm_agent import LmmAgent, Table


def table(name, text, **options):
    header, *rows = (line.strip().split("|") for line in text.strip().splitlines())
    return Table(header, rows, name=name, **options)


STAFF = """
emp_id|full_name|dept|job_title|gender|age|annual_salary|bonus|hire_date|office|is_remote
1|Ann Lee|Engineering|Senior Engineer|F|41|120000|8000|2015-03-02|London|Yes
2|Ben Novak|Engineering|Junior Engineer|M|24|60000||2022-09-12|Berlin|No
3|Cy Okafor|Sales|Manager|M|52|90000|12000|2012-01-09|London|No
4|Dora Quinn|Sales|Analyst|F|33|55000|2000|2020-06-01|New York|Yes
5|Eli Rossi|HR|Manager|M|38|70000||2020-11-23|Berlin|No
6|Fay Singh|Engineering|Manager|F|47|130000|9000|2018-04-16|London|No
"""
SALES = """
Order ID|Order Date|Region|Product|Qty|Revenue|Status|Sales Rep
101|2023-01-15|North|Laptop|2|2000|Shipped|Gus
102|2023-03-04|South|Monitor|5|1000|Shipped|Hana
103|2023-03-20|North|Monitor|1|200|Cancelled|Gus
104|2024-01-08|West|Laptop|3|3000|Shipped|Ivan
105|2024-03-11|South|Desk Chair|4|2023|Pending|Hana
"""
CUSTOMERS = """
customerID|gender|SeniorCitizen|tenure|Contract|Churn
A-1|Female|1|2|Month-to-month|Yes
A-2|Male|0|30|One year|No
A-3|Female|0|5|Month-to-month|Yes
A-4|Male|1|60|Two year|No
A-5|Female|0|14|Month-to-month|No
"""
PENGUINS = """
species|island|bill_length_mm|flipper_length_mm|body_mass_g|sex
Adelie|Dream|39|181|3700|male
Adelie|Biscoe|37|186|3300|female
Gentoo|Biscoe|46|211|4500|female
Gentoo|Biscoe|50|230|5700|male
Gentoo|Biscoe|45|210|4700|female
Chinstrap|Dream|49|195|3500|female
Chinstrap|Dream|51|198|3900|
"""
NATIONS = """
country|continent|year|lifeExp|pop
Peru|Americas|2002|69.9|27
Peru|Americas|2007|71.4|29
Chad|Africa|2002|50.5|9
Chad|Africa|2007|50.7|10
Spain|Europe|2002|79.8|41
Spain|Europe|2007|80.9|45
"""
MEDALS = """
Rank|Nation|Gold|Silver|Best jump
1|Cuba|9|4|8.31 m
2|Kenya|5|7|7.90 m
3|Norway|5|1|8.05 m
4|Chile|0|2|7.42 m
"""
TABLES = {
    "hr": table("hr", STAFF),
    "sales": table("sales", SALES),
    "churn": table("churn", CUSTOMERS),
    "penguins": table("penguins", PENGUINS),
    "nations": table("nations", NATIONS),
    "medals": table("table", MEDALS),
}


@pytest.fixture(scope="module")
def agents():
    """An agent for each table, and one called "all" that has them all."""
    made = {name: LmmAgent("Analyst", "Answer.") for name in (*TABLES, "all")}
    for name, source in TABLES.items():
        made[name].ingest(source)
        made["all"].ingest(source)
    return made
