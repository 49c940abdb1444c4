"""Writes ``vocab/wordnet/`` from WordNet 3.0, as Debian's ``wordnet-base`` installs it.

    python scripts/wordnet.py [/usr/share/wordnet]

The extract holds words and their links, and no glosses. Proper names, the Latin of taxonomy and
long phrases are left out. ``lmm_agent/lexicon/wordnet.py`` reads it and describes the format.
"""

from __future__ import annotations

import io
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import nltk
from nltk.corpus.reader.wordnet import Lemma, Synset, WordNetCorpusReader
from numpy import base_repr

TARGET = Path(__file__).parent.parent / "vocab" / "wordnet"

# The lexicographer files in the order of lexnames(5WN), which Debian does not install.
CATEGORIES = """
adj.all adj.pert adv.all noun.Tops noun.act noun.animal noun.artifact noun.attribute noun.body
noun.cognition noun.communication noun.event noun.feeling noun.food noun.group noun.location
noun.motive noun.object noun.person noun.phenomenon noun.plant noun.possession noun.process
noun.quantity noun.relation noun.shape noun.state noun.substance noun.time verb.body verb.change
verb.cognition verb.communication verb.competition verb.consumption verb.contact verb.creation
verb.emotion verb.motion verb.perception verb.possession verb.social verb.stative verb.weather
adj.ppl
"""
_WORDS = re.compile(r"[A-Za-z]+(?:[_-][a-z]+){0,2}")


class Reader(WordNetCorpusReader):
    """nltk's reader, without the two files that only nltk's own copy of WordNet has."""

    def open(self, file):
        if file == "lexnames":
            return io.StringIO("".join(f"{n} {c} 0\n" for n, c in enumerate(CATEGORIES.split())))
        return super().open(file)

    def map_wn(self, version="wordnet"):
        return None


class Extract:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        nltk.data.path.append(str(folder))
        with warnings.catch_warnings(action="ignore"):  # that other languages are missing
            self.reader = Reader(str(folder), None)
        rows = map(str.split, (folder / "cntlist.rev").read_text().splitlines())
        self.counts = {re.sub(r"\(\w+\)", "", key): int(count) for key, _, count in rows}
        self.kept: dict[Synset, list[Lemma]] = {}
        for synset in self.reader.all_synsets():
            if lemmas := [lemma for lemma in synset.lemmas() if self.is_kept(lemma)]:
                self.kept[synset] = lemmas
        self.ids = {s: word_class(s) + base_repr(n, 36).lower() for n, s in enumerate(self.kept)}

    def count(self, lemma: Lemma) -> int:
        return self.counts.get(lemma.key(), 0)

    def is_kept(self, lemma: Lemma) -> bool:
        name, synset = lemma.name(), lemma.synset()
        if not _WORDS.fullmatch(name) or len(name) < 2 or synset.instance_hypernyms():
            return False
        if self.count(lemma):
            return True
        if not name.islower():
            return False
        if "_" not in name or synset.pos() == "v":
            return True
        # A rare compound is worth its line only as another way to say something.
        is_species = synset.lexname() in ("noun.animal", "noun.plant")
        return name.count("_") == 1 and len(synset.lemmas()) > 1 and not is_species

    def parents(self, synset: Synset) -> Iterator[Synset]:
        for parent in sorted(synset.hypernyms()):
            yield from [parent] if parent in self.kept else self.parents(parent)

    def synset_lines(self) -> Iterator[str]:
        for synset, lemmas in self.kept.items():
            links = {
                "@": self.parents(synset),
                "=": sorted(synset.attributes()),
                "&": sorted(synset.similar_tos()),
            }
            pointers = [m + self.ids[s] for m, to in links.items() for s in to if s in self.kept]
            words = ",".join(dict.fromkeys(map(written, lemmas)))
            category = synset.lexname().partition(".")[2] if synset.pos() in "nv" else ""
            if category == "Tops":  # "person" and "location" head the files of those names
                heads = [w for w in synset.lemma_names() if f"noun.{w}" in CATEGORIES.split()]
                category = heads[0] if heads else "entity"
            yield "\t".join([self.ids[synset], category, words, " ".join(dict.fromkeys(pointers))])

    def word_lines(self) -> Iterator[str]:
        fields = defaultdict(list)
        for name in {lemma.name().lower() for lemmas in self.kept.values() for lemma in lemmas}:
            for synset in dict.fromkeys(self.reader.synsets(name)):  # the commonest sense first
                own = [each for each in self.kept.get(synset, ()) if each.name().lower() == name]
                fields[name.replace("_", " ")] += map(self.sense, own[:1])
        words = set(fields)
        for file, mark in (("noun", "n"), ("verb", "v"), ("adj", "a"), ("adv", "r")):
            for line in (self.folder / f"{file}.exc").read_text().splitlines():
                form, *bases = line.split()
                if form.isalpha():
                    fields[form] += (f"<{mark}{b}" for b in bases if b in words and b != form)
        return ("\t".join([word, *senses]) for word, senses in fields.items() if senses)

    def sense(self, lemma: Lemma) -> str:
        derived = [*lemma.derivationally_related_forms(), *lemma.pertainyms()]
        pointers = {
            f"{mark}{self.ids[other.synset()]}.{place}"
            for mark, others in (("+", derived), ("!", lemma.antonyms()))
            for other in others
            if (place := self.place(other)) is not None
        }
        count = f":{self.count(lemma)}" if self.count(lemma) else ""
        return " ".join([self.ids[lemma.synset()] + count, *sorted(pointers)])

    def place(self, lemma: Lemma) -> int | None:
        words = list(dict.fromkeys(map(written, self.kept.get(lemma.synset(), ()))))
        return words.index(written(lemma)) if written(lemma) in words else None

    def notice(self) -> str:
        lines = (self.folder / "data.adv").read_text().splitlines()
        licence = (line.strip().partition(" ")[2] for line in lines if line.startswith("  "))
        return "The files in this folder are extracted from WordNet 3.0.\n\n" + "\n".join(licence)


def word_class(synset: Synset) -> str:
    return synset.pos().replace("s", "a")


def written(lemma: Lemma) -> str:
    return lemma.name().lower().replace("_", " ")


def write_sorted(name: str, lines: Iterable[str]) -> None:
    text = "".join(f"{line.rstrip()}\n" for line in sorted(lines))
    (TARGET / name).write_text(text, encoding="ascii", newline="\n")


if __name__ == "__main__":
    extract = Extract(Path(sys.argv[1] if sys.argv[1:] else "/usr/share/wordnet"))
    write_sorted("words.txt", extract.word_lines())
    write_sorted("synsets.txt", extract.synset_lines())
    (TARGET / "NOTICE.txt").write_text(extract.notice() + "\n", encoding="ascii", newline="\n")
