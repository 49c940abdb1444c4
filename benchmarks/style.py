"""Whether generated text follows the trajectories, against a baseline that ignores them.

    python benchmarks/style.py

The samples of prose are the docstrings of standard modules. The reports are on scikit-learn's wine
table and on this project's manual. The baseline has the same claims, and chooses at random.
"""

import random
from importlib import import_module
from pathlib import Path
from statistics import correlation, fmean, stdev
from unittest.mock import patch

from sklearn.datasets import load_wine

from lmm_agent import LmmAgent, Table, TextPredictor
from lmm_agent.generation.trajectory import distance, plain_words, tone_and_rhythm

MODULES = """
argparse ast bdb calendar cmd codecs configparser csv dataclasses difflib doctest fileinput ftplib
getopt gettext heapq inspect ipaddress locale logging os pdb pickle pydoc random sched smtplib
socket socketserver statistics subprocess tempfile timeit trace warnings weakref
"""
FINDINGS = ["wines", "alcohol", "magnesium by cultivar", "hue", "proline"]
QUOTES = ["tools", "the home", "conversations", "jobs", "hooks"]


def samples() -> list[str]:
    docstrings = (import_module(name).__doc__ or "" for name in MODULES.split())
    return [text for text in docstrings if len(plain_words(text)) >= 50]


def gap(text: str, sample: str) -> float:
    """The mean distance of the text's words from the sample's trajectories."""
    curves = tone_and_rhythm(TextPredictor(style=sample).seed(""))
    return fmean(map(distance, plain_words(text), zip(*curves, strict=True)))


def word_length(text: str) -> float:
    return fmean(map(len, plain_words(text)))


def row(name: str, agent: LmmAgent, subjects: list[str]) -> str:
    chance, styles = random.Random(0), samples()
    pairs = [(f"write a report on {subject}", style) for style in styles for subject in subjects]
    fitted = [agent.generate_sync(prompt, style=style) for prompt, style in pairs]
    with patch("lmm_agent.generation.paragraphs._Course.cost", lambda *_: chance.random()):
        blind = [agent.generate_sync(prompt, style=style) for prompt, style in pairs]
    if any(text.is_made_up for text in fitted):
        raise SystemExit(f"A subject has no {name.lower()}.")
    ours, theirs = (
        [gap(text, style) for text, (_, style) in zip(texts, pairs, strict=True)]
        for texts in (fitted, blind)
    )
    gains = [b - a for a, b in zip(ours, theirs, strict=True)]
    lengths = [word_length(style) for _, style in pairs]
    echo, chance_echo = (correlation(lengths, [*map(word_length, t)]) for t in (fitted, blind))
    return (
        f"| {name} | {len(pairs)} | {fmean(ours):.2f} | {fmean(theirs):.2f} "
        f"| {fmean(gains):.2f} ± {stdev(gains) / len(gains) ** 0.5:.2f} "
        f"| {fmean(gain > 0 for gain in gains):.0%} | {echo:.2f} ({chance_echo:.2f}) |"
    )


def main() -> None:
    wine, tables, documents = load_wine(), LmmAgent(), LmmAgent()
    cultivars = wine.target_names[wine.target].tolist()
    cells = [[*row, name] for row, name in zip(wine.data.tolist(), cultivars, strict=True)]
    tables.ingest(Table([*wine.feature_names, "cultivar"], cells, name="wines"))
    documents.ingest(Path(__file__).parents[1] / "docs")
    print("| Text | Reports | Distance | Baseline | Gain | Closer | Word length, r (baseline) |")
    print("|---|---:|---:|---:|---:|---:|---:|")
    print(row("Findings", tables, FINDINGS), row("Quotes", documents, QUOTES), sep="\n")


if __name__ == "__main__":
    main()
