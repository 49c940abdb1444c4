import pytest

from lmm_agent import Document, LmmAgent, LmmError, TextPredictor

TIDES = "Tides are caused by the gravity of the moon."


@pytest.fixture
def agent():
    agent = LmmAgent(behavior="Write about the sea.")
    agent.ingest(Document(id="sea", text=f"The harbor closes at dusk.\n\n{TIDES}"))
    return agent


@pytest.mark.parametrize(
    "prompt",
    ["What causes tides?", "tides", "Tell me about tides.", "Write a sentence about tides"],
)
def test_a_fitting_sentence_is_quoted(agent, prompt):
    assert agent.generate_sync(prompt) == TIDES


@pytest.mark.parametrize("prompt", ["", "?", "volcanoes", "42", "你好", "Who built the harbor?"])
def test_anything_else_is_continued(agent, prompt):
    expected = TextPredictor(behavior=agent.behavior).predict(prompt).continuation
    text = agent.generate_sync(prompt)
    assert text == f"[Made up] {expected}"
    assert (text.is_made_up, text.kind, text.sentences) == (True, "prediction", ())


def test_ask_never_returns_made_up_text(agent):
    agent.generate_sync("Tell me about volcanoes.")
    assert not agent.ask_sync("Tell me about volcanoes.").answered


def test_a_prompt_must_be_text(agent):
    with pytest.raises(LmmError, match="must be a str"):
        agent.generate_sync(None)


@pytest.mark.parametrize("prompt", ["Write a poem about tides", "a short story about the moon"])
def test_no_quote_stands_in_for_a_poem_or_a_story(agent, prompt):
    expected = TextPredictor(behavior=agent.behavior).predict(prompt).continuation
    text = agent.generate_sync(prompt)
    assert text == f"[Made up] {expected}"
    assert (text.is_made_up, text.kind, text.sentences) == (True, "prediction", ())
