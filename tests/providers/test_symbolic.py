import pytest

from lmm_agent import Answer, Bid, LmmAgent, NotMine, Tool, tool


@pytest.fixture
def called():
    return []


@pytest.fixture
def bidder(called):
    """Makes a tool that bids as told on everything, and returns or raises ``result``."""

    def make(name, confidence, result="done", *, read_only=True):
        def function():
            called.append(name)
            if isinstance(result, Exception):
                raise result
            return result

        return Tool(
            name, "", {}, function, read_only=read_only, bidder=lambda _: Bid({}, confidence)
        )

    return make


def ask(*tools):
    return LmmAgent(tools=tools).ask_sync("anything")


def test_the_best_bid_wins_and_the_first_listed_wins_a_tie(bidder, called):
    answer = ask(bidder("low", 0.6), bidder("first", 0.9), bidder("second", 0.9))
    assert called == ["first"]
    assert (answer.value, answer.kind, answer.confidence) == ("done", "tool", 0.9)
    assert [step.kind for step in answer.trace] == ["bid"] * 4 + ["call", "result"]


def test_not_mine_gives_the_next_bid_its_turn(bidder, called):
    answer = ask(bidder("next", 0.6, 42), bidder("best", 0.9, NotMine("No such table.")))
    assert (called, answer.value) == (["best", "next"], 42)


def test_if_all_pass_the_best_bidder_gives_the_reason(bidder):
    answer = ask(
        bidder("next", 0.6, NotMine("Not maths.")), bidder("best", 0.9, NotMine("No table."))
    )
    assert (answer.answered, answer.text) == (False, "No table.")


@pytest.mark.parametrize(
    ("result", "read_only", "text"),
    [
        (Answer.refusal("Atlantis is not in it."), True, "Atlantis is not in it."),
        (KeyError("city"), True, "best failed: KeyError: 'city'"),
        (NotMine("Changed my mind."), False, "Changed my mind."),
    ],
)
def test_nothing_follows_a_refusal_a_failure_or_a_side_effect(
    bidder, called, result, read_only, text
):
    answer = ask(bidder("best", 0.9, result, read_only=read_only), bidder("next", 0.8))
    assert (called, answer.answered, answer.text) == (["best"], False, text)


def test_a_tool_that_acts_needs_a_stronger_bid(bidder, called):
    answer = ask(bidder("delete", 0.65, read_only=False), bidder("look", 0.6))
    assert called == ["look"]
    assert answer.trace[0].summary == "delete bids 0.65, short of the 0.70 it needs"


def test_a_faint_bid_calls_nothing(bidder, called):
    assert not ask(bidder("look", 0.1)).answered
    assert not called


@pytest.mark.parametrize("value", [0, False, [], "", None])
def test_a_falsy_result_is_a_result(bidder, value):
    answer = ask(bidder("count", 0.9, value))
    assert answer.answered
    assert answer.value is value


def test_a_broken_bidder_is_in_the_trace_and_the_others_go_on(bidder):
    broken = Tool("broken", "", {}, print, bidder=lambda request: 1 / 0)
    answer = ask(broken, bidder("sound", 0.9))
    assert answer.answered
    assert "broken could not bid: ZeroDivisionError" in answer.trace[0].summary


def test_a_bidder_that_cannot_win_is_asked_only_if_the_winner_passes():
    asked = []

    def bid(request):
        asked.append(request.text)
        return Bid({}, 0.6)

    def weather(city: str):
        """Get the weather in a city."""
        return "fog" if city == "Oslo" else NotMine("No station there.")

    guess = Tool("guess", "Guess.", {}, lambda: "sun", read_only=True, bidder=bid, highest_bid=0.6)
    agent = LmmAgent(tools=[tool(weather, read_only=True), guess])
    assert agent.ask_sync("weather in Oslo").value == "fog"
    assert agent.ask_sync("weather in Lima").value == "sun"
    assert asked == ["weather in Lima"]


@pytest.mark.parametrize(
    ("first", "second", "text"),
    [(0.4, 0.8, "second"), (0.4, 0.35, "first"), (0.4, None, "first"), (0.7, 0.9, "first")],
)
def test_an_answer_less_sure_than_the_next_bid_waits_for_it(first, second, text):
    def source(name, bid, confidence):
        def answer():
            if confidence is None:
                return NotMine("No.")
            return Answer(answered=True, text=name, confidence=confidence)

        return tool(answer, name=name, read_only=True, bidder=lambda request: Bid({}, bid))

    agent = LmmAgent(tools=[source("first", 0.9, first), source("second", 0.6, second)])
    assert agent.ask_sync("anything").text == text
