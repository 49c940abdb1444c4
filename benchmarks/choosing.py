"""How the cost of choosing and filling a call grows with the number of tools.

    python benchmarks/choosing.py

The tools are made from ten verbs and a hundred nouns, so that among 1,000 each verb is shared by
100 tools and each noun by 10. The same ten requests go to every agent, and each answer is checked.
Exits with 1 if 1,000 tools cost more than five times as much as 10.
"""

import asyncio
import sys
import time
from statistics import median

from lmm_agent import LmmAgent, Tool

_VERBS = """
get delete create cancel archive approve export print lock rename
"""
VERBS = _VERBS.split()
_NOUNS = """
invoice ticket order parcel patient course lease policy claim shipment account album animal auction
badge bicycle blanket boat bottle bridge budget cabin camera campaign candle canvas carpet castle
cellar chair channel charter cheque coupon crate curtain desk diploma drawer engine envelope
factory ferry fence garden glove grant hammer harbour helmet insect island jacket journal kettle
ladder lantern lecture library licence magnet mattress medal mirror monitor mortgage museum napkin
orchard oven painting passport pension pillow planet poster printer puzzle quarry rabbit receipt
ribbon robot saddle salary sensor shovel sofa statue survey tablet tent tractor trophy tunnel
umbrella vaccine violin wagon warrant
"""
NOUNS = _NOUNS.split()
SCHEMA = {
    "type": "object",
    "properties": {"id": {"type": "integer"}, "owner": {"type": "string"}},
    "required": ["id", "owner"],
}
SIZES, ROUNDS, MOST_GROWTH = (10, 100, 1_000), 50, 5


def pairs(count: int) -> list[tuple[str, str]]:
    """The first ten differ in both verb and noun, and are the ones that are asked for."""
    return [(VERBS[(n + n // 100) % 10], NOUNS[n % 100]) for n in range(count)]


def make_tool(verb: str, noun: str) -> Tool:
    async def function(id: int, owner: str) -> tuple[str, str, int, str]:
        return verb, noun, id, owner

    return Tool.from_schema(f"{verb}_{noun}", f"{verb.title()} one {noun}.", SCHEMA, function)


async def one_round(agent: LmmAgent, number: int) -> float:
    """The CPU seconds of one request, as the mean of ten."""
    start = time.process_time()
    for verb, noun in pairs(10):
        answer = await agent.ask(f"{verb} {noun} {number} with owner Ada")
        assert answer.value == (verb, noun, number, "Ada"), answer.text
    return (time.process_time() - start) / 10


async def main() -> int:
    agents = {size: LmmAgent(tools=[make_tool(*pair) for pair in pairs(size)]) for size in SIZES}
    await one_round(LmmAgent(tools=[make_tool(*pair) for pair in pairs(10)]), 1)  # word lists
    first = {size: 10 * await one_round(agent, 1) for size, agent in agents.items()}
    samples: dict[int, list[float]] = {size: [] for size in SIZES}
    for number in range(100, 100 + ROUNDS):
        for size, agent in agents.items():
            samples[size].append(await one_round(agent, number))
    cost = {size: median(seconds) for size, seconds in samples.items()}
    print(f"{'tools':>6} {'ms a request':>13} {'times 10 tools':>15} {'ms for the first ten':>21}")
    for size in SIZES:
        ratio = cost[size] / cost[SIZES[0]]
        print(f"{size:6} {cost[size] * 1e3:13.2f} {ratio:15.1f} {first[size] * 1e3:21.0f}")
    return int(cost[SIZES[-1]] > MOST_GROWTH * cost[SIZES[0]])


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
