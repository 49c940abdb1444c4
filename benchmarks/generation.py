"""How long 120 characters take, once warm, on prompts that have not been seen before.

    python benchmarks/generation.py

The peer is gplearn, which only fits the two trajectories: by genetic programming, with 60
formulas over 40 generations for the tone and 40 over 20 for the rhythm. It writes no text.
"""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from statistics import median, quantiles

from gplearn.genetic import SymbolicRegressor

from lmm_agent import TextPredictor
from lmm_agent.generation.trajectory import tone_of
from lmm_agent.language import wordlists

PROMPTS, PEER_PROMPTS, WARM_UP = 1_000, 5, 20
TARGET_MS = 7.0


def prompts(words: int) -> Iterator[str]:
    """Random dictionary words, a third of them function words, so that no prompt comes twice."""
    chance = random.Random(words)
    content, function = sorted(wordlists.word_set("dictionary")), sorted(wordlists.function_words())
    while True:
        yield " ".join(chance.choice(content if at % 3 else function) for at in range(1, words + 1))


def fit_with_gplearn(prompt: str) -> None:
    words = prompt.split()
    positions = [[at] for at in range(len(words))]
    for measure, population, generations in ((tone_of, 60, 40), (len, 40, 20)):
        regressor = SymbolicRegressor(
            population_size=population, generations=generations, random_state=0
        )
        regressor.fit(positions, [measure(word) for word in words])


def milliseconds(work: Callable[[str], object], texts: Sequence[str]) -> list[float]:
    times = []
    for text in texts:
        start = time.process_time()
        work(text)
        times.append(1_000 * (time.process_time() - start))
    return times


def main() -> None:
    predict = TextPredictor(behavior="Answer questions.").predict
    milliseconds(predict, list(islice(prompts(8), WARM_UP)))
    print(f"CPU time for 120 characters; the target is {TARGET_MS:g} ms\n")
    print("| Words in the prompt | Median | 99th percentile | gplearn's fits | Ratio |")
    print("|---|---|---|---|---|")
    for words in (5, 20):
        texts = list(islice(prompts(words), PROMPTS))
        ours = milliseconds(predict, texts)
        peer = median(milliseconds(fit_with_gplearn, texts[:PEER_PROMPTS]))
        print(
            f"| {words} | {median(ours):.1f} ms | {quantiles(ours, n=100)[-1]:.1f} ms "
            f"| {peer:,.0f} ms | {peer / median(ours):,.0f} |"
        )


if __name__ == "__main__":
    main()
