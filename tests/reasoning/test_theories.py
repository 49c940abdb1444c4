"""Facts and rules about named things. None is a question that the text leaves open."""

import pytest

from lmm_agent import Document, LmmAgent

THEORIES = {
    "Every glorp is a snark. Snarks are not shy. Each snark is a mimsy. Rex is a glorp.": {
        "Is Rex a mimsy?": True, "Is Rex shy?": False, "Is Rex not shy?": True,
        "Is Rex hungry?": None, "Are all glorps mimsies?": True, "Are all mimsies glorps?": None,
    },
    "Initech acquired Borealis in 2019. Vela was founded by Ines Roth.": {
        "Did Initech acquire Borealis?": True, "Did Borealis acquire Initech?": None,
        "Was Borealis acquired in 2019?": True, "Did Ines Roth found Vela?": True,
        "Was Ines Roth founded by Vela?": None, "Did Initech acquire Borealis in 2018?": None,
        "Did Initech acquire Borealis before 2020?": True,
    },
    "Anyone who owns a dog is happy. Ann owns Rex. Rex is a dog. Bo is happy. Cy is not happy.": {
        "Is Ann happy?": True, "Does Ann own a dog?": True, "Does Bo own a dog?": None,
        "Does Cy own a dog?": False, "Is Rex happy?": None,
    },
    "Ann is a pilot or a nurse. Pilots are brave. Nurses are brave. No coward is brave.": {
        "Is Ann brave?": True, "Is Ann a pilot?": None, "Is Ann a coward?": False,
    },
    "Only members may vote. Ann may vote. Bo is a member. Cy is not a member.": {
        "Is Ann a member?": True, "May Bo vote?": None, "May Cy vote?": False,
    },
    "The lamp works only if the fuse is intact. The fuse is not intact.": {
        "Does the lamp work?": False,
    },
    "The lamp works only if the fuse is intact. The fuse is intact.": {"Does the lamp work?": None},
    "A crate is shipped unless it is damaged. Box 1 is a crate. "
    "Box 1 is not damaged. Box 2 is a crate.": {
        "Is Box 1 shipped?": True, "Is Box 2 shipped?": None,
    },
    "All birds except penguins can fly. Pingu is a penguin. "
    "Penguins are birds. Tweety is a bird.": {
        "Can Pingu fly?": False, "Can Tweety fly?": None,
    },
    "Birds fly. Penguins are birds. Penguins do not fly. Pingu is a penguin. Tweety is a bird.": {
        "Does Pingu fly?": False, "Does Tweety fly?": True,
    },
    "Parcels that weigh more than 2 kg are heavy. Zed is a parcel. "
    "Zed weighs 2500 g. Yan weighs 9 kg.": {
        "Is Zed heavy?": True, "Is Yan heavy?": None, "Does Zed weigh more than 3 kg?": False,
    },
    "Ann is older than Bo. Cy is younger than Bo. Anyone over 17 is an adult. "
    "Di is 30 years old.": {
        "Is Ann older than Cy?": True, "Is Cy older than Ann?": False, "Is Di an adult?": True,
        "Is Di older than Ann?": None,
    },
    "The key is kept in the safe. The safe is in the cellar. Everything in the cellar is damp.": {
        "Is the key damp?": True, "Is the cellar in the safe?": None,
    },
    "Mara Voss (1901-1977) was a painter. She lived in Tartu. Bo's teacher is Mara Voss.": {
        "Was Mara Voss born in 1901?": True, "Was Mara Voss born after 1950?": False,
        "Did Mara Voss live in Tartu?": True, "Did Bo's teacher live in Tartu?": True,
        "Did Bo live in Tartu?": None,
    },
    "Ann, a vet, treats Rex. All vets are graduates.": {"Is Ann a graduate?": True},
    "Some cats are black. Tom is a cat. A cat is on the roof.": {
        "Is Tom black?": None, "Is Tom on the roof?": None, "Are all cats black?": None,
    },
    "Ann owns a cat. Bo owns a black cat.": {
        "Does Ann own a black cat?": None, "Does Bo own a cat?": True,
    },
    "Ann almost won the race. Bo wants to buy a boat. Cy is a former judge. Di rarely smokes.": {
        "Did Ann win the race?": None, "Does Bo buy a boat?": None, "Is Cy a judge?": None,
        "Does Di smoke?": None,
    },
    "Most swans are white. Sid is a swan. Bo said that Sid is tame. Ann may visit Rome.": {
        "Is Sid white?": None, "Is Sid tame?": None, "Does Ann visit Rome?": None,
    },
    "Ann is a retired nurse. All nurses work nights.": {"Does Ann work nights?": None},
    "Ann hired Bea. She lives in Paris.": {"Does Ann live in Paris?": None},
    "Ann is the tallest pupil. Ann is a girl.": {"Is Ann the tallest girl?": None},
    "Ann is not always late. Bo does not eat meat on Fridays.": {
        "Is Ann late?": None, "Does Bo eat meat?": None,
    },
    "Ann does not eat meat.": {"Does Ann eat meat on Fridays?": False},
}  # fmt: skip


def agent_with(text):
    agent = LmmAgent()
    agent.ingest(Document(id="notes", text=text))
    return agent


def verdict(answer):
    return answer.value if answer.answered and isinstance(answer.value, bool) else None


@pytest.mark.parametrize(
    ("text", "question", "value"),
    [(text, *case) for text, cases in THEORIES.items() for case in cases.items()],
)
def test_a_verdict_or_none(text, question, value):
    answer = agent_with(text).ask_sync(question)
    assert verdict(answer) is value, answer.text
    assert all(text[quote.start : quote.end] == quote.quote for quote in answer.evidence)
    assert all(used < number for number, step in enumerate(answer.proof, 1) for used in step.uses)


def test_the_evidence_is_the_premises_alone():
    answer = agent_with("Rex is a dog. Rex is old. Dogs bark. Cats purr.").ask_sync(
        "Does Rex bark?"
    )
    assert [quote.quote for quote in answer.evidence] == ["Rex is a dog.", "Dogs bark."]
    assert [(step.text, step.kind, step.uses) for step in answer.proof] == [
        ("Rex is a dog.", "premise", ()),
        ("Dogs bark.", "premise", ()),
        ("Rex barks.", "inference", (1, 2)),
    ]


def test_a_fact_that_is_stated_has_no_proof():
    answer = agent_with("Rex is a dog. Dogs bark.").ask_sync("Is Rex a dog?")
    assert (answer.value, answer.proof) == (True, ())


def test_a_contradiction_is_reported_with_both_quotes():
    text = "All dogs are loyal. Rex is a dog. Rex is not loyal. Tom is a cat."
    agent = agent_with(text)
    answer = agent.ask_sync("Is Rex loyal?")
    assert not answer.answered
    assert "contradict" in answer.text
    assert {"All dogs are loyal.", "Rex is not loyal."} <= {quote.quote for quote in answer.related}
    assert agent.ask_sync("Is Tom a cat?").value is True
    assert verdict(agent.ask_sync("Is Tom loyal?")) is None


def test_premises_may_be_typed_into_the_request():
    agent = LmmAgent()
    assert (
        agent.ask_sync("All men are mortal. Socrates is a man. Is Socrates mortal?").value is True
    )
    assert agent.ask_sync("Ann hired Bo. Bo hired Cy. Who hired Cy?").value == "Bo"
    assert not agent.ask_sync("All men are mortal. Rex is mortal. Is Rex a man?").answered


def test_a_chain_runs_across_documents():
    agent = LmmAgent()
    for number, text in enumerate(["Kip is an otter.", "Otters are mammals.", "Mammals breathe."]):
        agent.ingest(Document(id=f"d{number}", text=text))
    assert len(agent.ask_sync("Does Kip breathe?").evidence) == 3
