import pytest

from lmm_agent import Table

HEADER = ["name", "team", "city", "age", "salary", "joined", "remote"]
ROWS = [
    ["Ada", "Sales", "Oslo", "34", "$5,200", "2021-03-01", "yes"],
    ["Ben", "Sales", "New York", "41", "$6,100", "2019-07-15", "no"],
    ["Cyd", "Design", "Oslo", "", "$4,800", "2021-11-30", "yes"],
    ["Dee", "Design", "", "29", "", "2023-03-20", "no"],
    ["Eli", "Support", "New York", "41", "$3,900", "2020-01-06", "no"],
    ["Fay", "Sales", "Lima", "25", "$4,000", "", "yes"],
]


@pytest.fixture(scope="session")
def staff():
    return Table(HEADER, ROWS, name="staff")
