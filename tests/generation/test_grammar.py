"""Generated text is parsed by a feature grammar of English that knows nothing of the table.

Only the base forms of the pools are shared. Their inflections are made again here.
"""

import re
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.grammar import FeatureGrammar
from nltk.parse import FeatureChartParser

from lmm_agent import TextPredictor
from lmm_agent.generation import forms
from lmm_agent.language import wordlists

ENGLISH = """
% start S
S -> Clause '.' | Front Clause '.' | Clause ',' Conj Clause '.' | Question '?'
Front -> PP ',' | Link ',' | Sub Clause ',' | Each N[NUM=sg] ','
Clause -> Simple | Simple Sub Simple
Simple -> Subject[NUM=?n] VP[FORM=?n]
Subject[NUM=?n] -> NP[NUM=?n] | Pronoun[NUM=?n]
Question -> 'what' Do[NUM=?n] NP[NUM=?n] V[FORM=pl, OBJ=yes] PP

VP[FORM=?f] -> Core[FORM=?f] | Core[FORM=?f] 'and' Core[FORM=?f] | Modal Core[FORM=pl]
Core[FORM=?f] -> V[FORM=?f, OBJ=yes] NP | V[FORM=?f, OBJ=no] | Copula[FORM=?f] Adj
Core[FORM=?f] -> V[FORM=?f, OBJ=prep] PP | Adv Core[FORM=?f] | Core[FORM=?f] Adv | Core[FORM=?f] PP

NP[NUM=?n] -> Det[NUM=?n] Nom[NUM=?n] | Det[NUM=?n] Nom[NUM=?n] 'of' NP
NP[NUM=pl] -> Nom[NUM=pl]
NP[NUM=sg] -> Mass | Adj Mass | 'some' Mass
Nom[NUM=?n] -> N[NUM=?n] | Adj N[NUM=?n]
PP -> P NP

Det[NUM=sg] -> 'a' | 'an' | 'the'
Det[NUM=pl] -> 'the' | 'some' | 'many' | 'several' | 'two'
Each -> 'each' | 'every' | 'one'
Pronoun[NUM=sg] -> 'she' | 'he'
Pronoun[NUM=pl] -> 'they'
Do[NUM=sg] -> 'does'
Do[NUM=pl] -> 'do'
Copula[FORM=sg] -> 'seems' | 'looks'
Modal -> 'can' | 'may' | 'might'
Conj -> 'and' | 'so'
Sub -> 'when' | 'while' | 'as' | 'before' | 'after'
Link -> 'later' | 'meanwhile' | 'afterward' | 'eventually' | 'soon'
Adv -> 'then' | 'later'
P -> 'about' | 'across' | 'after' | 'at' | 'before' | 'beside' | 'by' | 'during' | 'for' | 'in'
P -> 'inside' | 'into' | 'near' | 'of' | 'on' | 'over' | 'through' | 'to' | 'with'
"""
IRREGULAR = {"child": "children", "goose": "geese", "mouse": "mice", "quiz": "quizzes"}
CHANGES = [
    ("(?<!hu)man$", "men"),
    ("sis$", "ses"),
    ("(?<=[kw][nio][il]|dwi)fe?$", "ves"),
    ("(?<=[^aeiou])y$", "ies"),
    ("(?<=[sx])$|(?<=[cs]h)$", "es"),
    ("$", "s"),
]
NOUN_GROUPS = [
    wordlists.table("text_nouns")["common"],
    *wordlists.table("text_nouns")["themes"].values(),
]
COUNT_NOUNS = sorted(
    {
        word
        for group in NOUN_GROUPS
        for kind, words in group.items()
        if kind not in ("cues", "virtue")
        for word in words.split()
    }
)


def with_s(word):
    pattern, ending = next(change for change in CHANGES if re.search(change[0], word))
    return IRREGULAR.get(word) or re.sub(pattern, ending, word, count=1)


@cache
def dictionary():
    modifiers = wordlists.table("text_modifiers")
    entries = [("N[NUM=sg]", noun) for noun in COUNT_NOUNS]
    entries += [("N[NUM=pl]", with_s(noun)) for noun in COUNT_NOUNS]
    entries += [("Mass", word) for word in NOUN_GROUPS[0]["virtue"].split()]
    entries += [("Adj", word) for word in " ".join(modifiers["adjectives"].values()).split()]
    entries += [("Adv", word) for word in " ".join(modifiers["adverbs"].values()).split()]
    for frame in wordlists.table("text_verbs")["frames"]:
        for verb, _, particle in (entry.partition("_") for entry in frame["words"].split()):
            takes = "prep" if particle else "no" if frame["object"] == "nothing" else "yes"
            entries += [(f"V[FORM=pl, OBJ={takes}]", verb)]
            entries += [(f"V[FORM=sg, OBJ={takes}]", with_s(verb))]
    return sorted(set(entries))


def is_english(sentence):
    words = re.findall(r"\w+|\S", sentence.lower())
    rules = "\n".join(f"{part} -> '{word}'" for part, word in dictionary() if word in words)
    grammar = FeatureGrammar.fromstring(ENGLISH + rules)
    return next(FeatureChartParser(grammar).parse(words), None) is not None


def sentences(text):
    return re.split(r"(?<=[.?]) ", text)


@given(st.lists(st.sampled_from(COUNT_NOUNS), max_size=2), st.booleans())
def test_every_sentence_parses(nouns, plural):
    prompt = " and ".join(f"the {with_s(noun) if plural else noun}" for noun in nouns)
    for sentence in sentences(TextPredictor().predict(prompt).continuation):
        assert is_english(sentence), sentence


@pytest.mark.parametrize(
    "sentence",
    [
        "The sailors reads a chart.",
        "The sailor read a chart.",
        "A sailors read a chart.",
        "The sailor reads chart.",
        "What do the sailor know about the bay?",
        "The bay can puzzles a sailor.",
        "The sailor cleans a net and repair a pump.",
        "The sailor greets.",
    ],
)
def test_the_oracle_rejects_faults(sentence):
    assert is_english("The sailor reads a chart.")
    assert not is_english(sentence)


@pytest.mark.parametrize("theme", wordlists.table("text_nouns")["themes"])
def test_long_text_on_each_theme_has_its_articles_and_capitals(theme):
    cue = wordlists.table("text_nouns")["themes"][theme].get("cues", "giraffe").split()[0]
    text = TextPredictor().predict(cue, length=8_000).continuation
    for article, word in re.findall(r"\b(an?) (\w+)", text.lower()):
        has_vowel_sound = re.match(r"[aeio]|u(?!s[eu]|ni)|hon[eo]", word)
        assert article == ("an" if has_vowel_sound else "a"), word
    assert all(re.fullmatch(r"[A-Z][a-z, ]*[a-z][.?]", s) for s in sentences(text))


def test_every_plural_agrees_with_the_oracle():
    assert [forms.plural(noun) for noun in COUNT_NOUNS] == [with_s(noun) for noun in COUNT_NOUNS]


def test_every_theme_has_the_kinds_that_the_table_takes_for_granted():
    for name, kinds in wordlists.table("text_nouns")["themes"].items():
        assert {"person", "interior", "text", "event"} <= set(kinds), name


def test_the_pools_hold_at_least_1500_base_forms():
    inflected = ("N[NUM=pl]", "V[FORM=sg")
    assert len({word for part, word in dictionary() if not part.startswith(inflected)}) >= 1_500
