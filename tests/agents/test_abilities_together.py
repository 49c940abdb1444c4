"""Documents, tables, maths and tools that share one agent and one conversation."""

import pytest

from lmm_agent import Document, LmmAgent, Table


def get_owner(pet: str):
    """Look up who owns a pet."""
    return f"The owner of {pet}"


def send_text(phone: str, message: str):
    """Send an SMS to a phone number."""
    return phone, message


def order_stock(item: str, quantity: int):
    """Order more of an item."""
    return item, quantity


@pytest.fixture(scope="module")
def say():
    agent = LmmAgent(tools=[get_owner, send_text, order_stock])
    visits = [["2026-03-02", "Luna", "cat", 4, 85], ["2026-03-03", "Rex", "dog", 31, 15]]
    agent.ingest(
        Table(["Visit Date", "Pet Name", "Species", "Weight", "Fee"], visits, name="visits"),
        Table(["Item", "Qty"], [["Gauze", 150], ["Spray", 0]], name="stock"),
        Document(id="fees", text="A consultation costs £42. Late fees come to a total of £9."),
        Document(id="wifi", text="The guest wifi password is muddypaws."),
    )

    def say(*requests):
        chat = agent.conversation()
        return [agent.ask_sync(request, conversation=chat) for request in requests][-1]

    return say


@pytest.mark.parametrize(
    ("requests", "value"),
    [
        (["12 * 4", "divide that by 3", "and double it"], 32),
        (["total fees", "what is 20% of that?"], 20),
        (["how much does Rex weigh", "times 2"], 62),
        (["how much is a consultation", "double that"], 84),
        (["who owns Rex", "and Luna?"], "The owner of Luna"),
        (["who owns Rex", "and Luna?", "what about Milo"], "The owner of Milo"),
        (["what species is Luna", "how much does she weigh"], 4),
    ],
)
def test_a_follow_up_goes_on_from_the_last_answer(say, requests, value):
    assert say(*requests).value == value


@pytest.mark.parametrize(
    "requests",
    [
        ["double that"],
        ["12 * 4", "who painted Guernica", "double that"],
        ["what species is Luna", "double that"],
        ["order 20 bandages", "and 30?"],
    ],
)
def test_a_follow_up_with_nothing_safe_to_go_on_from_is_refused(say, requests):
    assert not say(*requests).answered


def test_another_subject_does_not_repeat_a_look_up(say):
    assert "muddypaws" in say("who owns Rex", "and the guest wifi password?").text


def test_which_with_the_tables_own_noun_gives_more_than_dates(say):
    assert "Rex" in say("which visits have a fee under 20").text


def test_an_open_enquiry_reaches_the_facts(say):
    assert "noon" in say("remember that Zorro eats at noon", "what do you know about Zorro").text


def test_tell_me_sends_no_message(say):
    assert "dog" in say("tell me about Rex").text


@pytest.mark.parametrize("phone", ["07700 900123", "020 7946 0018", "(555) 010-4477"])
def test_a_telephone_number_is_one_value(say, phone):
    assert say(f"text {phone} saying Luna is ready").value == (phone, "Luna is ready")


def test_the_table_explains_a_refusal_about_its_own_row(say):
    answer = say("what colour is Luna")
    assert not answer.answered
    assert 'matches "colour"' in answer.text


@pytest.mark.parametrize("question", ["whats out of stock", "whats the staff wifi password"])
def test_a_word_that_changes_the_question_is_not_dropped(say, question):
    assert not say(question).answered


def test_whether_goods_are_held_is_their_quantity(say):
    assert say("do we have any spray").value == 0


def test_the_date_comes_from_the_clock(say):
    assert say("What day is it?").kind == "maths"


def test_a_superlative_is_no_name(say):
    assert say("who owns the heaviest pet").kind != "tool"


@pytest.mark.parametrize(
    "question", ["list the tents", "which tent is the cheapest", "how many tents"]
)
def test_a_question_over_rows_goes_to_the_table_though_a_document_has_its_noun(question):
    agent = LmmAgent()
    agent.ingest(
        Table(["product", "category", "price"], [["Ridge", "tent", 189], ["Glow", "lamp", 20]]),
        Document(id="warranty", text="The warranty on every tent lasts two years."),
    )
    assert agent.ask_sync(question).kind == "table"


def test_a_name_is_not_mended_into_a_synonym_of_a_header():
    agent = LmmAgent()
    agent.ingest(Table(["site", "period"], [["Earth", 2.0], ["Mars", 3.2]], name="swings"))
    answer = agent.ask_sync("average period on Venus")
    assert (answer.answered, "Venus" in answer.text) == (False, True)
