"""Chains of classes with made-up nouns, in the many ways that English has to put them."""

import random

import pytest

from lmm_agent import LmmAgent

NAMES = ("Ada", "Will", "May", "Jonas", "Rose", "17")
QUALITIES = ("shy", "even", "kind", "liquid", "six-legged", "still", "opaque", "mean", "light")
STEMS = ("blor", "quev", "snir", "thap", "vrel", "yib", "glof", "drux", "ulv")
ENDINGS = (("ip", "ips"), ("us", "uses"), ("ax", "axes"), ("ary", "aries"), ("orse", "orses"))
SUBCLASS = (
    "Every {x} is {a_y}.",
    "Each {x} is {a_y}.",
    "{xs} are {ys}.",
    "All {xs} are {ys}.",
    "{a_x} is a kind of {y}.",
    "Any {x} is also {a_y}.",
    "Only {ys} are {xs}.",
    "If something is {a_x}, it is {a_y}.",
    "Everything that is {a_z} or {a_x} is {a_y}.",
    "{zs} and {xs} are {ys}.",
    "Every {x} is {a_z} and {a_y}.",
    "Each {x} is {a_y} or {a_z}. {zs} are {ys}.",
    "{xs} are painted {ys}.",
)
QUALITY = {
    True: ("Every {x} is {p}.", "{xs} are {p}.", "{xs} are always {p}."),
    False: (
        "Each {x} is not {p}.",
        "{xs} aren't {p}.",
        "No {x} is {p}.",
        "Nothing that is {a_x} is {p}.",
    ),
}
ASKING = (
    "Is it true that {}?",
    "True or false: {}.",
    "{}. True or false?",
    "{}, right?",
    "Is the following statement true or false? {}.",
    "Does it follow that {}?",
    "Prove: {}.",
)


def said(template, quality="", **nouns):
    words = {"p": quality}
    for key, (one, many) in nouns.items():
        words |= {key: one, f"{key}s": many, f"a_{key}": f"{'an' if one[0] == 'u' else 'a'} {one}"}
    return " ".join(
        f"{text.strip().capitalize()}." for text in template.format(**words).split(".")[:-1]
    )


@pytest.mark.parametrize("seed", range(40))
def test_a_chain_is_followed_past_distractors(seed):
    choose = random.Random(seed)
    nouns = [
        tuple(stem + end for end in choose.choice(ENDINGS)) for stem in choose.sample(STEMS, 9)
    ]
    asked, other = choose.sample(QUALITIES, 2)
    name, hops = choose.choice(NAMES), choose.randint(1, 3)
    is_so, is_affirmed, is_linked = choose.random() < 0.5, choose.random() < 0.5, seed % 5 > 0
    text = [
        said(choose.choice(SUBCLASS), x=nouns[n], y=nouns[n + 1], z=nouns[5 + n])
        for n in range(not is_linked, hops)
    ]
    text.append(said(choose.choice(QUALITY[is_so]), asked, x=nouns[hops]))
    text.append(said(choose.choice(QUALITY[not is_so]), asked, x=nouns[8]))
    text.append(said(choose.choice(QUALITY[True]), other, x=nouns[0]))
    choose.shuffle(text)
    text.append(said(f"{name} is {{a_x}}.", x=nouns[0]))
    text.append(choose.choice(ASKING).format(f"{name} is {'' if is_affirmed else 'not '}{asked}"))
    answer = LmmAgent().ask_sync(" ".join(text))
    assert answer.value is ((is_so == is_affirmed) if is_linked else None), " ".join(text)
