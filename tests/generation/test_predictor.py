import math
import os
import subprocess
import sys
from itertools import islice, repeat
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent import LmmError, TextPredictor
from lmm_agent.generation import pools
from lmm_agent.generation.composer import Composer
from lmm_agent.generation.trajectory import LENGTHS, Trajectory, tone_of


def continuation(prompt, **options):
    return TextPredictor().predict(prompt, **options).continuation


def composed(tone, length):
    composer = Composer(
        repeat((tone, length)), theme=pools.theme("sea"), topics=["the sea"], route="fixed"
    )
    return " ".join(islice(composer.sentences(), 6)).lower().replace(".", "").split()


@given(st.text(st.characters(), max_size=60), st.integers(1, 300))
def test_any_prompt_gives_one_line_of_whole_sentences(prompt, length):
    text = continuation(prompt, length=length)
    assert len(text) >= length
    assert text.splitlines() == [text]
    assert text[-1] in ".?"
    assert "  " not in text


@pytest.mark.parametrize(
    ("prompt", "topic"),
    [
        ("ocean", "the ocean"),
        ("42", "the number 42"),
        ("你好世界", "“你好世界”"),
        ("Привет", "“Привет”"),
        ("What is Rust ownership?", "Rust ownership"),
    ],
)
def test_the_first_sentence_is_on_the_topic(prompt, topic):
    assert topic.lower() in continuation(prompt, length=1).lower()


def test_a_prompt_without_a_topic_takes_that_of_the_behavior():
    assert "the sea" in TextPredictor(behavior="Write about the sea.").predict("").continuation


def test_names_keep_their_form_at_either_end_of_a_sentence():
    text = continuation("about iPhones in the U.S.", length=4_000)
    assert ". iPhones " in text
    assert "U.S. " in text
    assert ".." not in text


def test_the_rhythm_decides_the_length_of_words():
    assert fmean(map(len, composed(108, 10))) > fmean(map(len, composed(108, 3))) + 1


def test_the_tone_decides_the_letters_of_words():
    assert fmean(map(tone_of, composed(116, 6))) > fmean(map(tone_of, composed(100, 6))) + 2


def test_the_behavior_changes_the_equations_and_so_the_words():
    terse, florid = (
        TextPredictor(behavior=behavior).predict("the ocean")
        for behavior in ("Add a bad cab.", "Synthesize trustworthy introspective storytelling.")
    )
    assert terse.tone_equation != florid.tone_equation
    assert terse.rhythm_equation != florid.rhythm_equation
    assert terse.continuation != florid.continuation


def test_the_equations_fit_the_window():
    prediction = TextPredictor(window=5).predict("unrelated words a bb ccc dddd eeeee")
    for x in range(5):
        names = {**vars(math), "x": x}
        assert eval(prediction.tone_equation, names) == pytest.approx(97 + x, abs=0.05)
        assert eval(prediction.rhythm_equation, names) == pytest.approx(1 + x, abs=0.05)


def test_a_trajectory_goes_on_within_bounds_and_then_falls_back_to_the_mean():
    targets = list(islice(Trajectory.fit([4, 5, 6, 7, 8], LENGTHS), 100))
    assert targets[:3] == pytest.approx([9, 10, 10])
    assert targets[-1] == 6


def test_recent_words_are_not_used_again():
    people = {word.base for word in pools.theme("sea").nouns["person"]}
    named = [word.removesuffix("s") for word in composed(108, 6)]
    named = [word for word in named if word in people]
    assert len(named) == len(set(named)) > 3


def test_the_text_is_the_same_in_another_process():
    prompt = "Plants and stars grow near the sea"
    code = f"import lmm_agent; print(lmm_agent.TextPredictor().predict({prompt!r}, length=600))"
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == f"[Made up] {continuation(prompt, length=600)}"


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: continuation(None), "must be a str"),
        (lambda: continuation("x" * 2_001), "shorten it"),
        (lambda: continuation("sea", length=0), "length must be"),
        (lambda: continuation("sea", length=10**9), "length must be"),
        (lambda: TextPredictor(window=1.5), "window must be"),
        (lambda: TextPredictor(behavior=3), "behavior must be"),
    ],
)
def test_misuse_is_named(misuse, message):
    with pytest.raises(LmmError, match=message):
        misuse()
