import pytest

from lmm_agent.generation.topics import topics_of


@pytest.mark.parametrize(
    ("prompt", "topics"),
    [
        ("", []),
        ("hello!", []),
        ("giraffe", ["the giraffe"]),
        ("music", ["music"]),
        ("neural networks", ["neural networks"]),
        ("run", ["the word “run”"]),
        ("3.14", ["the number 3.14"]),
        ("Write a poem about autumn rain", ["autumn rain"]),
        ("How does memory work?", ["memory"]),
        ("Why is the sky blue?", ["the sky"]),
        ("Who wrote Hamlet?", ["Hamlet"]),
        ("Dogs bark", ["dogs"]),
        ("Plants grow toward sunlight", ["plants", "sunlight"]),
        ("The brown fox jumps over a lazy dog", ["the brown fox", "the lazy dog"]),
        ("Large models compress reality", ["large models", "reality"]),
        ("Paris is the capital of France", ["Paris", "the capital of France"]),
        ("Mathematics describes nature", ["mathematics", "nature"]),
        ("Our quarterly sales grew", ["the quarterly sales"]),
        ("how to cook rice", ["rice"]),
        ("tides, https://example.org/a?b=1", ["tides"]),
        ("She quickly opened my door", ["the door"]),
        ("TELL ME ABOUT THE OCEAN", ["the ocean"]),
        ("machine\u00a0learning is", ["machine learning"]),
        ("bonjour tout le monde", ["the expression “bonjour tout le monde”"]),
    ],
)
def test_topics_are_noun_phrases(prompt, topics):
    assert topics_of(prompt) == topics
