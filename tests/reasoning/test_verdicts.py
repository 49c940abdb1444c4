"""A rule decides only the deed, the doer and the thing that it speaks of."""

import pytest

from lmm_agent import Document, LmmAgent

DOERS = {
    "Some employees may work from home.": {"Can I work from home?": None},
    "In Scotland, tenants may keep pets.": {
        "I live in Wales. Can I keep a pet?": None,
        "I live in Scotland. Can I keep a pet?": True,
    },
    "The landlord may inspect the flat. The landlord must repair the roof.": {
        "Can I inspect the flat?": None,
        "Must the tenant repair the roof?": None,
        "Can the landlord inspect the flat?": True,
        "I am the landlord. Can I inspect the flat?": True,
    },
    "We may change these terms.": {"Can I change these terms?": None},
    "Prices may change.": {"Can I change prices?": None},
    "The Licensee may end this agreement.": {"Can the Company end this agreement?": None},
    "Suppliers must not contact customers.": {
        "Can customers contact suppliers?": None,
        "Can suppliers contact customers?": False,
    },
    "Employees must not accept gifts from suppliers.": {
        "Can I give gifts to suppliers?": None,
        "Can I accept gifts from suppliers?": False,
    },
    "Staff other than chefs must not phone chefs.": {"Can I phone a chef?": None},
}
DEEDS = {
    "You must not drive until you have passed the test.": {
        "I have passed the test. Can I drive?": True,
        "I have not passed the test. Can I drive?": False,
    },
    "Dogs were allowed until 2019.": {"Are dogs allowed?": None},
    "Dogs will be banned from 2090.": {"Are dogs allowed?": None},
    "You may need a visa.": {"Do I need a visa?": None},
    "You may not be able to cancel a transfer.": {"Can I cancel a transfer?": None},
    "You may appeal if you fail. In that case you must pay a fee.": {
        "Must I pay a fee?": None,
        "I failed. Must I pay a fee?": True,
    },
    "You may cancel if you are ill. This right does not extend to group bookings.": {
        "I am ill. I have a group booking. Can I cancel?": None,
    },
    "You may return shoes. They must be unworn.": {"I wore my shoes. Can I return them?": False},
    "You may return shoes. They must be clean.": {"My shoes are dirty. Can I return them?": False},
    "A permit is required for vans.": {
        "I have a car. Is a permit required?": None,
        "I have a van. Is a permit required?": True,
    },
    "Parking is allowed on Sundays.": {"It is Monday. Is parking allowed?": None},
    "A deposit is required for stays of more than 10 nights.": {
        "I am booking 3 nights. Is a deposit required?": None,
        "I am staying for 12 nights. Is a deposit required?": True,
    },
    "Answers must be written in black or blue ink.": {
        "Must answers be written in black ink?": None
    },
    "You may resit the paper once.": {"Can I resit the paper twice?": False},
    "Tenants may not paint or remove the doors.": {
        "Can I paint the walls?": None,
        "Can I paint the doors?": False,
    },
    "You must not smoke or use candles.": {"Can I smoke?": False},
    "You must not eat or drink in the lab.": {
        "Can I eat in the cafe?": None,
        "Can I eat in the lab?": False,
    },
    "You must either pay a deposit or provide a guarantor.": {"Must I pay a deposit?": None},
    "You must wear a helmet or a cap.": {"Must I wear a helmet?": None},
    "Reports should be typed.": {"Must reports be typed?": None, "Should reports be typed?": True},
    "You may borrow books from the shelves.": {"Can I borrow books from the archive?": None},
    "# Library\n\n## Reading room\n\nYou must not eat.\n\n## Cafe\n\nYou may use a laptop.": {
        "Can I eat in the cafe?": None,
        "Can I eat in the reading room?": False,
        "Can I use a laptop in the reading room?": None,
    },
    "You may cancel the lease by giving 60 days' notice.": {
        "Can I cancel the lease with 10 days' notice?": False,
        "I gave 90 days' notice. Can I cancel the lease?": True,
    },
}
THINGS = {
    "You may edit your own posts.": {"Can I edit my friend's posts?": None},
    "Nobody may approve their own expenses.": {
        "Can I approve an expense?": None,
        "Can I approve my own expenses?": False,
    },
    "You must not photograph customers. Members may bring guests.": {
        "Can I photograph the garden?": None,
        "Can I photograph a customer?": False,
        "Can I bring a gun?": None,
    },
    "Do not feed other people's dogs.": {"Can I feed my own dog?": None},
    "Dogs are not allowed.": {
        "Can I bring dog food?": None,
        "Can I bring a photo of my dog?": None,
        "Can I bring a guide dog?": False,
    },
    "Wine is not allowed.": {"Can I bring a bottle of wine?": False},
    "You may borrow a bike.": {"Can I borrow a bike helmet?": None},
    "You may not charge a fee for this Package itself.": {
        "Can I charge a fee for support of this Package?": None,
        "Can I charge a fee for this Package?": False,
    },
    "Packages other than base-passwd must not modify /etc/passwd.": {
        "Can a package modify /etc/passwd?": None,
    },
    "The subscription is £120. Students pay £40.": {
        "I am a student. How much is the subscription?": None,
    },
}
WORDINGS = {
    "Don't run.": {"Can I run?": False},
    "You may not copy, modify or distribute the software.": {
        "Can I copy the software?": False,
        "Can I copy the manual?": None,
    },
    "You agree not to use the Service to send spam or to train a model.": {
        "Can I use the Service to train a model?": False,
        "Can I use the Service to send invoices?": None,
    },
    "Dogs cannot be collected after 6 pm or on Sundays.": {
        "Can I collect my dog on Sunday?": False,
        "Can I collect my dog at 7 pm?": False,
    },
    "Owners are welcome to bring bedding and toys.": {"I am an owner. Can I bring toys?": True},
    "Boarding costs £24 per night.": {"How much does boarding cost for 5 nights?": "£120"},
    "Neither asbestos nor tyres may be brought.": {
        "I have some tyres. Can I bring them?": False,
        "I have no asbestos and no tyres. Can I bring a gun?": None,
    },
    "Under no circumstances may you change the lock.": {"Can I change the lock?": False},
    "You need not wear gloves.": {"Do I have to wear gloves?": False},
    "You may park in the yard, but not on the grass.": {"Can I park on the grass?": False},
    "You must not give visitors a key.": {"Can I give a key to a visitor?": False},
    "To protect the lawn, dogs are not allowed.": {"Are dogs allowed?": False},
    "Members are not permitted to lend tools.": {"Am I allowed to lend tools?": False},
    "Dogs are welcome provided they are on a lead.": {
        "My dog is not on a lead. Can I bring it?": False,
    },
    "Students may not work late unless a supervisor is present.": {
        "I am a student. A supervisor is present. Can I work late?": True,
        "I am a student. No supervisor is present. Can I work late?": False,
    },
    "The annual rent is £48 for a full plot and £26 for a half plot.": {
        "I have a half plot. How much is the rent?": "£26",
    },
}


@pytest.mark.parametrize(
    ("rules", "request_", "value"),
    [
        (rules, *case)
        for rules, cases in (DOERS | DEEDS | THINGS | WORDINGS).items()
        for case in cases.items()
    ],
)
def test_a_verdict_is_right_or_there_is_none(rules, request_, value):
    agent = LmmAgent()
    agent.ingest(Document(id="rules.md", text=rules))
    answer = agent.ask_sync(request_)
    is_quote = isinstance(answer.value, str) and not answer.proof
    assert (None if is_quote else answer.value) == value, answer.text


@pytest.mark.parametrize(("padding", "value"), [(1, False), (7, None)])
def test_a_case_past_the_limit_is_not_parsed(padding, value):
    agent = LmmAgent()
    agent.ingest(Document(id="rules.md", text="Dogs are not allowed."))
    long = "We walked " + "and we talked " * 13 + "today. "
    answer = agent.ask_sync(long * padding + "Can I bring my dog?")
    assert (answer.value if isinstance(answer.value, bool) else None) is value
