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
    await LmmAgent(tools=tools[:2]).ask("warm the word lists")
    agent, start = LmmAgent(tools=tools), time.process_time()
    await agent.ask("build the index")
    our_start, start = time.process_time() - start, time.process_time()
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4))
    peer = make_pipeline(make_union(TfidfVectorizer(), letters), NearestCentroid())
    texts, labels = zip(*((x, t.name) for t in tools for x in t.examples), strict=True)
    peer.fit(texts, labels)
    peer_start = time.process_time() - start

    seconds, right = {"lmm-agent": [], "scikit-learn": []}, {"lmm-agent": 0, "scikit-learn": 0}
    for number, topic in enumerate(topics):
        for text in (frame.format(*topic) for frame in ASKED):
            start = time.process_time()
            answer = await agent.ask(text)
            seconds["lmm-agent"].append(time.process_time() - start)
            chosen = answer.proposal.name if answer.proposal else f"t{answer.value}"
            right["lmm-agent"] += chosen == f"t{number}"
            start = time.process_time()
            right["scikit-learn"] += peer.predict([text])[0] == f"t{number}"
            seconds["scikit-learn"].append(time.process_time() - start)
    for (name, taken), first in zip(seconds.items(), (our_start, peer_start), strict=True):
        print(
            f"{name:13} {median(taken) * 1e3:5.2f} ms ({quantiles(taken, n=20)[-1] * 1e3:.2f}), "
            f"{right[name]} of {len(taken)} right, {first * 1e3:.0f} ms to start"
        )
    return int(median(seconds["lmm-agent"]) * 1e3 >= MOST_MS)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
