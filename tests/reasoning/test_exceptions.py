"""An exception turns a verdict when the case meets it, and is asked about when that is open."""

import pytest

from lmm_agent import Conversation, Document, LmmAgent

ASKS = "asks"
RULES = {
    "Staff must not use the fire exit except in an emergency.": {
        "Can I use the fire exit?": ASKS,
        "There is smoke. Can I use the fire exit?": ASKS,
        "There is an emergency. Can I use the fire exit?": True,
        "Can I use the fire exit in an emergency?": True,
        "It is not an emergency. Can I use the fire exit?": False,
    },
    "Except in an emergency, tenants may not enter the roof.": {
        "I am a tenant. Can I enter the roof?": ASKS,
        "I am a tenant and there is an emergency. Can I enter the roof?": True,
    },
    "Visitors may park in the yard, except on Sundays.": {
        "Can I park in the yard?": ASKS,
        "Can I park in the yard on Sunday?": False,
        "Can I park in the yard on Monday?": True,
    },
    "Members may not bring guests, save with the consent of the secretary.": {
        "I am a member. Can I bring a guest?": ASKS,
        "I have the consent of the secretary. Can I bring a guest?": True,
    },
    "Nobody may enter the vault except the manager.": {
        "Can I enter the vault?": ASKS,
        "I am the manager. Can I enter the vault?": True,
    },
    "Employees may work from home, subject to approval.": {
        "Can I work from home?": ASKS,
        "I have approval. Can I work from home?": True,
        "I don't have approval. Can I work from home?": False,
    },
    "Subject to availability, guests may check out late.": {"Can I check out late?": ASKS},
    "Guests may swim, weather permitting.": {"I am a guest. Can I swim?": ASKS},
    "Members may borrow laptops with the approval of a librarian.": {
        "I am a member. Can I borrow a laptop?": ASKS,
        "I have approval. Can I borrow a laptop?": True,
    },
    "You can bring a dog provided that it is on a lead.": {"Can I bring my dog?": ASKS},
    "Tickets are not refundable. This does not apply if the show is cancelled.": {
        "I bought a ticket. Can I get a refund?": ASKS,
        "The show was cancelled. Can I get a refund on my ticket?": True,
    },
    "Tickets are not refundable. The only exception is a cancelled show.": {
        "I bought a ticket. Can I get a refund?": ASKS,
    },
    "Tickets are not refundable. No exceptions are made.": {
        "I bought a ticket. Can I get a refund?": False,
    },
    "Staff may not take leave in December; exceptions may be made by a director.": {
        "Can I take leave in December?": ASKS,
    },
    "Bikes are not allowed on trains. However, folding bikes are allowed.": {
        "Can I take my folding bike on the train?": True,
    },
    "All cyclists must wear a helmet. Couriers are exempt.": {
        "I am a cyclist and a courier. Do I have to wear a helmet?": False,
    },
    "Each item costs £9. Prescriptions are free if you are over 60.": {
        "I'm 67 and I need 2 items. How much will I pay?": None,
        "I'm 40 and I need 2 items. How much will I pay?": "£18",
    },
}


def agent_with(rules):
    agent = LmmAgent()
    agent.ingest(Document(id="rules.md", text=rules))
    return agent


@pytest.mark.parametrize(
    ("rules", "request_", "value"),
    [(rules, *case) for rules, cases in RULES.items() for case in cases.items()],
)
def test_an_exception_is_met_ruled_out_or_asked_about(rules, request_, value):
    answer = agent_with(rules).ask_sync(request_)
    assert (ASKS if answer.kind == "question" else answer.value) == value, answer.text


@pytest.mark.parametrize(("reply", "value"), [("yes", True), ("no", False)])
def test_the_reply_settles_it(reply, value):
    agent, chat = agent_with("You may not run except in an emergency."), Conversation()
    asked = agent.ask_sync("Can I run?", conversation=chat)
    assert asked.text == 'That depends. Does this apply: "in an emergency"?'
    assert agent.ask_sync(reply, conversation=chat).value is value


def test_a_kind_that_the_case_is_taken_not_to_be_of_is_stated_in_the_verdict():
    agent = agent_with("All items can be returned within 30 days, save for clearance goods.")
    answer = agent.ask_sync("I bought a lamp 3 days ago. Can I return it?")
    assert answer.value is True
    assert answer.text.startswith('Yes, unless this applies: "clearance goods". All items')


def test_a_proof_about_someone_heeds_the_next_sentence():
    rules = "All nurses can park. This does not apply to trainees. Ann is a nurse and a trainee."
    assert agent_with(rules).ask_sync("Can Ann park?").value is False
