import math
import random
from collections import Counter

import pytest

from lmm_agent import Document
from lmm_agent.knowledge.index import SearchIndex


def indexed(texts):
    index = SearchIndex(None)
    index.update([Document(id=source, text=text) for source, text in texts.items()], [])
    return index


def sources(index, query, limit=10):
    return [hit.passage.source for hit in index.snapshot().search(query, limit)]


@pytest.mark.parametrize("query", ["", "   ", "the of and", "zebra", "?!"])
def test_nothing_to_match_gives_no_hits(query):
    assert sources(indexed({"a": "Apples grow."}), query) == []


def test_a_tiny_corpus_gives_what_exists():
    assert sources(indexed({"a": "Apples grow.", "b": "Apples fall."}), "apples") == ["a", "b"]
    assert sources(indexed({}), "apples") == []


@pytest.mark.parametrize("count", [20, 200])
def test_ties_do_not_follow_the_order_of_ingestion(count):
    texts = {f"d{n:03}": "Apples grow." for n in range(count)}
    backwards = dict(reversed(texts.items()))
    assert sources(indexed(texts), "apples", 3) == sources(indexed(backwards), "apples", 3)


def test_deleted_passages_do_not_count():
    index = indexed({"a": "Pears.", "b": "Plums.", **{f"x{n}": "Pears." for n in range(9)}})
    index.update([], [f"x{n}" for n in range(9)])
    assert index.snapshot().frequency("pear") == 1
    pears, plums = index.snapshot().search("pears plums")
    assert pears.score == pytest.approx(plums.score)


def test_scores_are_those_of_bm25_when_common_terms_are_put_off():
    rng = random.Random(0)
    words = [f"w{n}" for n in range(300)]
    weights = [1 / (n + 1) for n in range(300)]
    bags = {f"d{n}": rng.choices(words, weights, k=12) for n in range(3_000)}
    frequency = Counter(word for bag in bags.values() for word in set(bag))
    snapshot = indexed({source: " ".join(bag) for source, bag in bags.items()}).snapshot()

    def bm25(query, bag):
        counts = ((frequency[word], bag.count(word)) for word in query)
        return sum(math.log(3_001 / (n + 0.5)) * tf * 2.2 / (tf + 1.2) for n, tf in counts)

    for query in (["w0", "w200"], ["w0", "w1", "w2", "w6"], ["w1", "w2", "w50", "w299"]):
        best = sorted((bm25(query, bag) for bag in bags.values()), reverse=True)[:10]
        found = [hit.score for hit in snapshot.search(" ".join(query))]
        assert found == pytest.approx(best, rel=1e-4)
