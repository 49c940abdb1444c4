from datetime import UTC, datetime

from lmm_agent import LmmAgent, Table


class Offered:
    def filter_tools(self, tools, context):
        self.names = {tool.name for tool in tools}


def test_table_tools_are_offered_once_there_is_a_table():
    offered, for_tables = Offered(), {"ask_tables", "find_formula", "run_workflow"}
    agent = LmmAgent(hooks=[offered], requires=["ask_tables"])
    agent.ask_sync("hello")
    assert offered.names.isdisjoint(for_tables)
    agent.ingest(Table(["city", "people"], [["Oslo", 7]], name="cities"))
    agent.ask_sync("hello")
    assert offered.names >= for_tables


def test_maths_counts_from_the_clock_of_the_agent():
    agent = LmmAgent(clock=lambda: datetime(2001, 3, 6, 10, tzinfo=UTC))
    assert agent.ask_sync("how many days until 16 March 2001?").value == 10
