"""What a request costs among 150 tools with ten examples each.

    python benchmarks/teaching.py

Each tool has a topic of two nouns and ten examples, made from them and from everyday frames. The
requests have other frames, and each choice is checked. The peer is scikit-learn's nearest centroid
over word and character TF-IDF, which only picks the tool. Exits with 1 if a request takes 5 ms.
"""

import asyncio
import random
import sys
import time
from collections.abc import Awaitable, Callable
from statistics import median, quantiles

from choosing import NOUNS
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline, make_union

from lmm_agent import LmmAgent, Tool

TAUGHT = (
    "what is happening with the {0} for my {1}",
    "I need help with a {1} {0}",
    "can you check the {0} of the {1}",
    "tell me about my {1} and its {0}",
    "is there any news on that {1} {0}",
    "show the latest {0} for this {1}",
    "how long until the {1} gets its {0}",
    "my {1} has a problem with the {0}",
    "where do I find the {0} that goes with the {1}",
    "{0} {1} details",
)
ASKED = ("could you look into the {0} on my {1} today", "what about the new {1} {0}?")
TOOLS, MOST_MS = 150, 5


def make_tool(number: int, topic: tuple[str, str]) -> Tool:
    async def function() -> int:
        return number

    examples = [frame.format(*topic) for frame in TAUGHT]
    schema = {"type": "object", "properties": {}}
    return Tool.from_schema(f"t{number}", "", schema, function, examples=examples, read_only=True)


async def main() -> int:
    pairs = [(a, b) for a in NOUNS for b in NOUNS if a < b]
    topics = random.Random(0).sample(pairs, TOOLS)
    tools = [make_tool(number, topic) for number, topic in enumerate(topics)]
    cases = [(frame.format(*topic), f"t{n}") for n, topic in enumerate(topics) for frame in ASKED]
    await LmmAgent(tools=tools[:2]).ask("what about the word lists?")
    agent, letters = LmmAgent(tools=tools), TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4))
    peer = make_pipeline(make_union(TfidfVectorizer(), letters), NearestCentroid())

    async def ours(text: str) -> str:
        answer = await agent.ask(text)
        return answer.proposal.name if answer.proposal else f"t{answer.value}"

    async def theirs(text: str) -> str:
        return peer.predict([text])[0]

    # One after the other, as the peer's threads go on using the CPU after it has returned.
    cost = await report("lmm-agent", ours, cases)
    peer.fit(*zip(*((text, t.name) for t in tools for text in t.examples), strict=True))
    print(f"Ratio {cost / await report('scikit-learn', theirs, cases):.2f}")
    return int(cost >= MOST_MS)


async def report(name: str, choose: Callable[[str], Awaitable[str]], cases: list) -> float:
    """Print and give the median CPU milliseconds. No request is put twice."""
    taken, right = [], 0
    for text, meant in cases:
        start = time.thread_time()
        right += await choose(text) == meant
        taken.append((time.thread_time() - start) * 1e3)
    spread = f"95th percentile {quantiles(taken, n=20)[-1]:.2f}, first {taken[0]:.0f}"
    print(f"{name:13} {median(taken):5.2f} ms ({spread}), {right} of {len(cases)} right")
    return median(taken)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
