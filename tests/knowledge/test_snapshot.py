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


@pytest.mark.parametrize("deleted", [0, 300])
def test_scores_are_those_of_bm25_though_most_matches_are_not_scored(deleted):
    rng = random.Random(0)
    words = [f"w{n}" for n in range(600)]
    weights = [1 / (n + 1) for n in range(600)]
    bags = {f"d{n}": Counter(rng.choices(words, weights, k=16)) for n in range(9_000)}
    index = indexed({source: " ".join(bag.elements()) for source, bag in bags.items()})
    index.update([], gone := list(bags)[:deleted])
    holders = {word: {} for word in words}
    for source in bags.keys() - gone:
        for word, count in bags[source].items():
            holders[word][source] = count

    for _ in range(60):
        asked = [*rng.sample(words[:5], 2), *rng.sample(words[5:60], 3), rng.choice(words[200:])]
        query, scores = {word: rng.choice([1, 1, 0.25, 2]) for word in asked}, Counter()
        for word, weight in query.items():
            idf = math.log((len(bags) - deleted + 1) / (len(holders[word]) + 0.5))
            scores.update({s: weight * idf * n * 2.2 / (n + 1.2) for s, n in holders[word].items()})
        hits = index.snapshot().search(query)
        best = pytest.approx([score for _, score in scores.most_common(10)], rel=1e-4)
        assert [hit.score for hit in hits] == best
        assert [scores[hit.passage.source] for hit in hits] == best
