import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent import Document, LmmAgent

QUESTIONS = [
    "Who founded the observatory?",
    "how do i reset my password",
    "how many vacation days do i get",
    "When does Café Müller deliver?",
    "What is the limit for a hotel?",
    "What is the smallest telescope?",
]
WORDS = ["Owls", "mice", "hunt", "barn", "It", "in", "1990", "three", "café", "北京", "not", "is"]
MARKS = [". ", " ", " ", ", ", "\n", "\n\n", ":\n\n- ", " **", "** ", " `", " | ", "\n\n# ", "\\. "]
OPENINGS = ["", "who ", "how do i ", "how many ", "what is a ", "why ", "when ", "can "]

texts = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(MARKS)), min_size=1).map(
    lambda pairs: "".join(word + mark for word, mark in pairs)
)
questions = st.builds(
    lambda opening, words: opening + " ".join(words),
    st.sampled_from(OPENINGS),
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=3),
)


def answer_from(documents, question):
    with LmmAgent() as agent:
        agent.ingest(*documents)
        return agent.ask_sync(question)


@given(text=texts, question=questions)
def test_quotes_are_verbatim(tmp_path_factory, text, question):
    path = tmp_path_factory.getbasetemp() / "generated.md"
    path.write_text(text, encoding="utf-8")
    for document in (Document.read(path), Document(id="plain", text=text)):
        answer = answer_from([document], question)
        assert answer.answered == bool(answer.evidence)
        assert all(document.text[e.start : e.end] == e.quote != "" for e in answer.evidence)


@given(st.lists(texts, min_size=2, max_size=5), questions, st.randoms())
def test_the_order_of_ingestion_does_not_matter(bodies, question, rng):
    documents = [Document(id=f"d{n}", text=body) for n, body in enumerate(bodies * 2)]
    shuffled = rng.sample(documents, len(documents))
    assert answer_from(documents, question) == answer_from(shuffled, question)


@given(question=st.text(max_size=60))
def test_any_text_gets_an_answer_or_a_refusal(ask, question):
    assert ask(question).kind in ("document", "refusal")


def test_the_hash_seed_does_not_matter(folder):
    program = (
        "import json, sys, lmm_agent; agent = lmm_agent.LmmAgent(); agent.ingest(sys.argv[1]);"
        "print(json.dumps([agent.ask_sync(q).to_dict() for q in json.loads(sys.argv[2])]))"
    )
    command = [sys.executable, "-c", program, str(folder), json.dumps(QUESTIONS)]
    outputs = {
        subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in ("0", "1", "42")
    }
    assert len(outputs) == 1
    assert b"Harriet Quill" in outputs.pop()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_every_saved_form_gives_the_same_answer(tmp_path, pages, encoding, newline):
    def answers(**saved_as):
        for name in ("history.md", "staff.md", "notes.txt"):
            (tmp_path / name).write_text(pages[name], **saved_as)
        return [answer_from([tmp_path], question) for question in QUESTIONS]

    clean = answers(encoding="utf-8", newline="\n")
    assert sum(answer.answered for answer in clean) == len(QUESTIONS) - 1
    assert answers(encoding=encoding, newline=newline) == clean
