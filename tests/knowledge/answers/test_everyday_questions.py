"""Questions as people type them: in their own words, and about things that a page leaves out."""

import pytest

from lmm_agent import Document, LmmAgent

PAGES = {
    "lease.md": """\
# Tenancy agreement

## Use

No animals may be kept at the property. Music must not be audible after 11 pm.

## Deposit

The deposit is returned within ten working days. Keys are handed to the Site Manager.

## Leave to park

Permits are issued by the council. Requests go through the residents' portal.
""",
    "gym.md": """\
# Peak gym

Welcome, and enjoy your training.

## Rules

Members may bring one guest. Membership may be suspended for three months.

## Classes

Breakfast club runs daily and costs £4. After-work club closes at 6 pm.

## Lockers

Level 2 lockers are for swimmers. They are emptied every night.
""",
    "shop.md": """\
# Shop

## Refunds

Unused items may be returned within 28 days. The fee for a late order is 20 cents, for three days.

## Work

Partners may take four weeks of paid leave. Alcohol is not reimbursed.

## Speakers

The speaker is guaranteed for two years. Its settings are restored with the red button.

## Faults

E4 means that the battery is flat.

## Grants

A grant needs a form.

## Loss

Leave is given on the death of a relative.

## Power

The charger is sold separately.

## Claims

Claims are checked by two people. Post the form with your receipts.
""",
    "pack.md": """\
# Manual

## Options

--rate=AMOUNT

This takes a number of bytes. It limits the download speed.

## Format

The packer keeps timestamps in each archive. The encoder was written to follow RFC 1951.

## Changelog

- The packer keeps timestamps of links now.
""",
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for name, text in PAGES.items():
        (folder / name).write_text(text, encoding="utf-8")
    with LmmAgent() as agent:
        agent.ingest(folder)
        yield agent.ask_sync


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("can I have a rabbit in the flat", "No animals"),
        ("can I put my membership on hold", "suspended for three months"),
        ("how long have I got to send something back", "within 28 days"),
        ("can I expense a glass of wine", "Alcohol is not reimbursed"),
        ("my gran died, do I get leave", "death of a relative"),
        ("what is error E4", "battery is flat"),
        ("how do I make a claim", "Post the form"),
        ("how do I limit the download speed", "--rate=AMOUNT"),
        ("does the packer keep timestamps", "in each archive"),
        ("how do i restore the speaker setings", "red button"),
        ("how long is the speaker warrenty", "two years"),
    ],
)
def test_the_quote_holds_the_answer(ask, question, said):
    answer = ask(question)
    assert answer.answered, answer.text
    assert said in answer.text


def test_a_limit_in_working_days_says_when(ask):
    assert ask("how quickly is the deposit returned").value == "within ten working days"


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("can I bring my dog to the gym", '"dog"'),
        ("can I transfer my membership", '"transfer"'),
        ("can I take unpaid leave", '"unpaid"'),
        ("Who is the Site Manager?", "names nobody"),
        ("How tall is the speaker?", "how tall"),
        ("How big is the charger?", "no number"),
        ("How many lockers are for swimmers?", "no number"),
        ("When was the encoder written?", "does not say when"),
        ("how much is after-work club", '"after"'),
        ("When did the after-work club close?", "about the past"),
        ("membership transfer", '"transfer"'),
    ],
)
def test_a_near_topic_is_refused(ask, question, reason):
    answer = ask(question)
    assert not answer.answered, answer.text
    assert reason in answer.text


def test_a_title_alone_answers_nothing():
    text = "Welcome. " * 99 + "\n\nClasses are booked in the Studio app."
    with LmmAgent() as agent:
        agent.ingest(Document(id="terms", title="Peak gym", text=text))
        assert "Only the title" in agent.ask_sync("Where is the gym?").text


@pytest.mark.parametrize("question", ["Q: Can the packer read zip files?", "7. Can it read zip?"])
@pytest.mark.parametrize("filler", [1, 173])
def test_a_question_of_an_faq_brings_its_answer(question, filler):
    reply = "No. Use another program for those, since the formats have nothing in common."
    text = f"{'Word ' * filler}.\n\n{question}\n\n{reply}\n"
    with LmmAgent() as agent:
        agent.ingest(Document(id="faq", title="Packer", text=text))
        answer = agent.ask_sync("can the packer read zip")
    assert reply in answer.text
    assert all(text[e.start : e.end] == e.quote for e in answer.evidence)


def test_coins_are_calculated_and_not_quoted(ask):
    assert ask("What is 20 cents times 3?").value == 60
