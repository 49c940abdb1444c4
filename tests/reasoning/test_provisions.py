"""Each way to lay down a rule, with cases that it decides and cases that it must leave open."""

import pytest

from lmm_agent import Document, LmmAgent

RULES = {
    "A customer can return an unused item within 30 days of delivery.": {
        "My tent was delivered six weeks ago. Can I return it?": False,
        "My tent was delivered a week ago. Can I return it?": None,
        "My tent is unused and was delivered a week ago. Can I return it?": True,
    },
    "Send us your claim within 10 days of the accident.": {
        "The accident was on 1 May 2025. What's the deadline for my claim?": "11 May 2025",
        "The accident was 3 weeks ago. Can I still send my claim?": False,
    },
    "Applications must reach us by 15 June.": {
        "My application will arrive on 20 June. Is that too late?": True,
        "My application will arrive on 2 June. Is that in time?": True,
    },
    "You may cancel up to 48 hours before the lesson.": {
        "My lesson is in 3 hours. Can I cancel?": False,
        "My lesson is in 5 days. Can I cancel?": True,
        "I booked 5 days ago. Can I cancel?": None,
        "The lesson was 3 days ago. Can I cancel?": None,
    },
    "Anyone who has completed 6 months of service may request a transfer.": {
        "I've completed 9 months of service. Can I request a transfer?": True,
        "I've completed 2 months of service. Can I request a transfer?": False,
    },
    "You can cancel within 14 days of buying the policy.": {
        "I bought the policy 9 days ago. Can I cancel it?": True,
    },
    "Drills must not be used after 8 pm.": {"Can I use a drill at 9:30 pm?": False},
    "Deliveries are allowed from Monday to Thursday.": {"It is Friday. Can I deliver?": None},
    "Chat support is available only to Gold members. Silver members get a newsletter.": {
        "I am a Silver member. Can I get chat support?": False,
        "I am a Gold member. Can I get chat support?": True,
    },
    "Sale goods are non-refundable.": {"I bought sale goods. Can I get a refund?": False},
    "Kites are forbidden. Umbrellas are permitted unless they are pointed.": {
        "Can I bring my kite?": False,
        "My umbrella is pointed. Can I bring it?": False,
        "I have an umbrella. Can I bring it?": None,
    },
    "# Renting a boat\n\nSkippers must be at least 21.": {
        "I'm 19. Can I rent a boat?": False,
        "I'm 19. Can I cancel my order?": None,
    },
    "Drills are guaranteed for 3 years and saws for 1 year.": {
        "I bought my saw 2 years ago. Is it still guaranteed?": False,
        "I bought my drill 2 years ago. Is it still guaranteed?": True,
    },
    "The entry fee is $20, but it is waived for veterans. The locker fee is $3.": {
        "I'm a veteran. Do I have to pay the entry fee?": False,
        "I'm a veteran. How much is the entry fee?": "free",
    },
    "Shipping costs $4, and is free for orders over $50.": {
        "My order is $60. Is shipping free?": True,
    },
    "Courts cost £8 per hour on weekdays and £12 per hour at weekends. Students get 25% off.": {
        "I want a court for 2 hours on Sunday. How much will it cost?": "£24",
        "I'm a student and I want a court for 2 hours on Monday. How much will it cost?": "£12",
        "I want a court for 2 hours. How much will it cost?": None,
    },
    "The first 20 minutes are free. After that, you pay 10p per minute.": {
        "I stayed for 50 minutes. How much do I pay?": "£3",
    },
    "Beds cost €15 per guest per night.": {
        "We are 3 guests and we need beds for 2 nights. How much will it cost?": "€90",
        "We are 3 guests and we need beds. How much will it cost?": None,
    },
    "If you withdraw, we refund 75% of your fee.": {
        "I paid £40 and I am withdrawing. How much will you refund?": "£30 (75%)",
    },
    "A novice is anyone under 10. Novices must wear a helmet.": {
        "My son is 8. Does he have to wear a helmet?": True,
        "My son wears a helmet. Is he a novice?": None,
    },
    "A player who gets a red card is suspended.": {
        "I'm a player and I got a red card. Am I suspended?": True,
        "My son is suspended. Did he get a red card?": None,
    },
    "You may keep hens, but not geese. No more than six hens may be kept.": {
        "Can I keep a goose?": False,
        "Can I keep eight hens?": False,
    },
    "There are no refunds after 14 days. Files larger than 25 MB are rejected.": {
        "My file is 40 MB. Will it be rejected?": True,
    },
    "Students get free entry.": {
        "I am a student. Do I get free entry?": True,
        "My sister is a student. Do I get free entry?": None,
        "My sister is a student. Does she get free entry?": True,
        "I am a student. Does my father get free entry?": None,
        "I teach students. Do I get free entry?": None,
        "I was a student last year. Do I get free entry?": None,
    },
    "You may park here if you have a permit.": {
        "I have a permit. Can I park here?": True,
        "I have applied for a permit. Can I park here?": None,
        "I plan to get a permit. Can I park here?": None,
        "My permit has expired. Can I park here?": None,
        "My neighbour has a permit. Can I park here?": None,
    },
    "You can hire a car if you are over 21. Bags must weigh less than 20 kg.": {
        "I am 19 and my father is 50. Can I hire a car?": False,
        "I am 25. Can my son hire a car?": None,
        "I will be 22 next year. Can I hire a car?": None,
        "My licence is 25 years old. Can I hire a car?": None,
        "I weigh 80 kg. Can I bring my bag?": None,
    },
    "Members may use the sauna. Guests may not use the sauna. Staff may park in the yard.": {
        "My wife is a member and I am a guest. Can I use the sauna?": False,
        "I am a member and I am bringing a guest. Can I use the sauna?": True,
        "I used to be a member. Can I use the sauna?": None,
        "I am a visitor. Can I park in the yard?": None,
        "I am not staff. Can I park in the yard?": None,
    },
    "Claims must be made within 5 working days of the trip.": {
        "My trip was 6 days ago. Can I still make a claim?": None,
        "My trip was 3 weeks ago. Can I still make a claim?": False,
    },
    "Tickets cost 20 euros. Students get 25% off.": {
        "I am a student and I want a ticket. How much will I pay?": "15 euros",
    },
    "Rooms cost £80 per night. A cleaning fee of £15 is added to every booking.": {
        "I want a room for 2 nights. How much will I pay?": None,
    },
}


def asked(rules, request):
    agent = LmmAgent()
    agent.ingest(Document(id="rules.md", text=rules))
    return agent.ask_sync(request)


@pytest.mark.parametrize(
    ("rules", "request_", "value"),
    [(rules, *case) for rules, cases in RULES.items() for case in cases.items()],
)
def test_a_case_gets_its_value_or_none(rules, request_, value):
    answer = asked(rules, request_)
    is_decided = any(step.kind == "proof" for step in answer.trace)
    assert (answer.value if is_decided else None) == value, answer.text


def test_the_proof_of_a_case_has_only_lines_that_say_something():
    answer = asked("Shipping is free for orders over $50.", "My order is $60. Is shipping free?")
    assert [step.text for step in answer.proof] == [
        "My order is $60.",
        "$60 is over $50.",
        "Shipping is free for orders over $50.",
        "So the answer is yes.",
    ]


def test_a_rate_that_was_not_applied_is_not_given_as_the_amount():
    rule = "Towels are usually $2 each."
    answer = asked(rule, "I want some towels. How much are the towels?")
    assert not answer.answered
    assert [quote.quote for quote in answer.related] == [rule]


NOTES = """The chapel, which was designed by Ida Verne, is in the North Wing.
Ida was taught by Otto. The font is kept in the chapel.
Brill Foods runs the cafe, and Una owns Brill Foods."""


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Who taught the person who designed the chapel?", "Otto"),
        ("Who owns the company that runs the cafe?", "Una"),
        ("In which wing is the font kept?", "North Wing"),
    ],
)
def test_a_chain_comes_before_a_quote_of_its_first_link(question, value):
    assert asked(NOTES, question).value == value
