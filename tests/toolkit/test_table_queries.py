import json
import subprocess
import sys

import pytest

from lmm_agent import Knowledge, LmmError, Table
from lmm_agent.toolkit.table_queries import query_tools

SALES = Table(
    ["Location", "Product", "Units", "Sold"],
    [
        ["Norway", "tea", "3", "2023-05-01"],
        ["Norway", "coffee", "10", "2024-01-09"],
        ["Peru", "coffee", "7", "2024-02-11"],
        ["Peru", "cocoa", "", "2024-02-12"],
    ],
    name="sales",
)


def caller(*tables):
    knowledge = Knowledge()
    if tables:
        knowledge.ingest(*tables)
    tools = {tool.name: tool for tool in query_tools(knowledge)}

    def call(name, **arguments):
        reply = tools[name].bind(tools[name].check(arguments))()
        assert json.loads(json.dumps(reply)) == reply
        return reply

    return call


@pytest.fixture(scope="module")
def call():
    return caller(SALES)


def test_facets_and_their_values(call):
    location, _, units, _ = call("list_facets")["facets"]
    assert location["examples"] == ["Norway", "Peru"]
    assert (units["kind"], units["empty"], units["range"]) == ("integer", 1, [3, 10])
    reply = call("list_facet_values", facet="product", containing="co", limit=1)
    assert reply == {"facet": "Product", "distinct": 2, "values": [{"value": "coffee", "rows": 2}]}


def test_a_query_gives_the_whole_count_and_some_rows(call):
    reply = call("run_ikl", query="(num Units gt 5)", limit=1)
    assert (reply["count"], reply["rows"]) == (2, [["Norway", "coffee", 10, "2024-01-09"]])
    assert "Left out 1 row whose Units is empty" in reply["remarks"]


def test_figures_come_from_the_rows_and_the_query_is_shown(call):
    reply = call(
        "run_workflow",
        constraints=["Sold/2024"],
        program="sum",
        columns=["Units"],
        group_by=["Location"],
    )
    assert reply["rows"] == [["Norway", 10], ["Peru", 7]]
    assert reply["ikl"] == "Sold/2024"
    assert "total Units where Sold is 2024, for each Location" in reply["remarks"]


@pytest.mark.parametrize(
    ("workflow", "rows"),
    [
        ({"program": "count", "group_by": ["(year Sold)"]}, [[2023, 1], [2024, 3]]),
        ({"program": "distinct", "columns": ["Location"]}, [["Norway"], ["Peru"]]),
        (
            {"program": "top", "columns": ["Product"], "order_by": [{"column": "Units"}]},
            [["coffee"]],
        ),
        (
            {
                "program": "select",
                "group_by": ["Product"],
                "having": [{"function": "count", "operator": "gt", "value": 1}],
            },
            [["coffee", 2]],
        ),
        (
            {"program": "select", "measures": [{"function": "share", "meeting": "Product/tea"}]},
            [[25]],
        ),
        ({"program": "breakdown", "columns": ["Product"], "limit": 1}, [["coffee", 2]]),
        (
            {"program": "crosstab", "columns": ["Location", "Product"], "limit": 2},
            [["Norway", 1, 0], ["Peru", 1, 1]],
        ),
    ],
)
def test_programs(call, workflow, rows):
    assert call("run_workflow", **workflow)["rows"] == rows


@pytest.mark.parametrize(
    ("workflow", "message"),
    [
        ({"program": "sum", "columns": ["GDP"]}, 'No column "GDP" in sales'),
        ({"program": "count", "group_by": ["Country"]}, 'No column "Country" in sales'),
        ({"program": "count", "constraints": ["Locaton/Peru"]}, 'did you mean "Location"'),
        ({"program": "count", "constraints": ["Location/Chile"]}, 'No value "Chile"'),
        ({"program": "count", "table": "sale"}, 'did you mean "sales"'),
        ({"program": "plot"}, "must be one of"),
        ({"program": "count", "where": "Location/Peru"}, "where is unknown"),
        ({"program": "breakdown", "columns": ["Product"], "group_by": ["Sold"]}, "take group_by"),
        ({"program": "crosstab", "columns": ["Product"]}, "must list 2"),
        ({"program": "top"}, "needs order_by"),
    ],
)
def test_an_invented_name_or_an_unused_argument_is_an_error(call, workflow, message):
    with pytest.raises(LmmError, match=message):
        call("run_workflow", **workflow)


def test_with_no_table_or_several_the_reply_says_what_to_do():
    with pytest.raises(LmmError, match="no tables"):
        caller()("list_facets")
    call = caller(SALES, Table(["a"], [["x"]], name="other"))
    assert [entry["table"] for entry in call("list_facets")["tables"]] == ["other", "sales"]
    with pytest.raises(LmmError, match="one of: other, sales"):
        call("run_ikl", query="a/x")
    assert call("run_ikl", query="a/x", table="Other")["count"] == 1


def test_replies_are_capped_and_tell_the_full_size():
    call = caller(Table(["note"], [[f"{n} " + "long " * 500] for n in range(500)]))
    reply = call("run_workflow", program="select")
    assert reply["row_count"] == 500
    assert reply["rows"]
    assert len(json.dumps(reply, ensure_ascii=False)) < 13_000


def test_the_tools_take_no_english_request_and_import_no_engine():
    assert not any(tool.bidder or tool.symbolic for tool in query_tools(Knowledge()))
    check = "import sys, lmm_agent.toolkit.table_queries; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
