"""What a run does about a model's mistakes, and how it meets hooks, context and the fallback."""

import pytest

from lmm_agent import Block, Conversation, Document, Evidence, LmmError, NotMine, tool
from lmm_agent.core.content import ToolOutput
from lmm_agent.memory.budget.optimizers import RecencyBudget

TALKERS = ["openai", "responses", "ollama", "anthropic", "bedrock"]


class Forbid:
    def pre_tool_call(self, call, context):
        return Block("Not today.")


@pytest.mark.parametrize("name", [*TALKERS, "needle"])
@pytest.mark.parametrize(
    ("arguments", "cut_off"), [({"a": 1, "b": 2}, True), ('{"a": 1, "b', False), ("[1]", False)]
)
def test_a_cut_off_or_malformed_call_is_asked_for_again(
    server, add, calls, name, arguments, cut_off
):
    server.says(None, ("add", {"a": 7, "b": 7}), ("add", arguments), cut_off=cut_off)
    server.calls("add", a=1, b=20).says("21")
    assert server.agent(name, add).ask_sync("Sum.").text == "21"
    assert calls == [("add", {"a": 1, "b": 20})]
    if name != "needle":
        assert "discarded" in server.heard(1)
        assert "discarded" not in server.heard(2)


@pytest.mark.parametrize("name", TALKERS)
def test_empty_replies_end_the_run_and_their_tokens_count(server, name):
    answer = server.says("").says(" ").says().says().agent(name).ask_sync("Hello.")
    assert (answer.kind, answer.usage.input_tokens) == ("error", 40)
    assert "it was empty" in answer.text


def test_cut_off_prose_is_shown_but_is_no_answer(server):
    answer = server.says("It began when", cut_off=True).agent().ask_sync("Tell me.")
    assert answer.text == "It began when\n(Cut off at the token limit.)"
    assert (answer.answered, answer.value) == (False, "It began when")


def test_a_model_may_decline(server):
    server.says(edit=lambda reply: reply["choices"][0]["message"].update(refusal="I will not."))
    answer = server.agent().ask_sync("Do it.")
    assert (answer.answered, answer.text) == (False, "I will not.")


def test_invalid_arguments_and_unknown_tools_go_back_with_the_reason(server, add, calls):
    server.calls("add", a="many", b=1).calls("juggle").calls("add", a=1, b=1).says("2")
    assert server.agent("openai", add).ask_sync("Sum.").text == "2"
    assert "Error: invalid arguments" in server.heard(1)
    assert "no such tool" in server.heard(2)
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("value", "shown"), [(0, "0"), (False, "false"), ([], "[]"), (None, "null"), ("", '""')]
)
def test_a_falsy_result_reaches_the_model(server, value, shown):
    server.calls("probe").says("So.").agent("openai", tool(lambda: value, name="probe")).ask_sync(
        "Go."
    )
    assert server.requests[1]["messages"][-1]["content"] == shown


def test_a_repeated_effect_stops_the_run_with_its_trace_and_tokens(server, add, calls):
    answer = (
        server.calls("add", a=1, b=1).calls("add", a=1, b=1).agent("openai", add).ask_sync("Go.")
    )
    assert (answer.answered, len(calls), answer.trace[-1].kind) == (False, 1, "stop")
    assert answer.usage.output_tokens == 6


def test_the_step_limit_stops_the_run(server, add):
    for number in range(21):
        server.calls("add", a=number, b=1)
    assert "after 20 rounds" in server.agent("openai", add).ask_sync("Count.").text


def test_missing_and_repeated_ids_are_replaced(server, add):
    def edit(reply):
        for call, given in zip(
            reply["choices"][0]["message"]["tool_calls"], ["x", "x", None], strict=True
        ):
            call["id"] = given

    server.says(None, *(("add", {"a": n, "b": 0}) for n in range(3)), edit=edit).says("Done.")
    server.agent("openai", add).ask_sync("Go.")
    assert len({message["tool_call_id"] for message in server.requests[1]["messages"][3:]}) == 3


def test_a_refused_approval_is_not_sought_again(server, add, calls):
    asked = []
    server.calls("add", a=1, b=1).calls("add", a=1, b=1)
    agent = server.agent("openai", tool(add, confirm=True), approve=asked.append)
    answer = agent.ask_sync("Sum.")
    assert (answer.text, len(asked), calls) == ("add was not run: It was not approved.", 1, [])
    assert "not allowed" in server.heard()


def test_a_blocked_answer_keeps_its_tokens_and_gives_nothing_away(server):
    class Censor:
        def post_completion(self, answer, context):
            return Block("No.")

    answer = server.says("The code is 90210777.").agent(hooks=[Censor()]).ask_sync("Tell me.")
    assert answer.usage.output_tokens == 3
    assert [step.kind for step in answer.trace] == ["model", "blocked"]
    assert "90210777" not in str(answer.trace)


def test_an_answer_carries_the_evidence_of_its_tools(server):
    agent = server.calls("search_documents", question="How long is the bridge?").agent()
    agent.ingest(Document(id="guide", title="Guide", text="The bridge is 412 metres long."))
    server.says("About 412 metres.")
    answer = agent.ask_sync("Length?")
    assert answer.text == "About 412 metres."
    assert [evidence.source for evidence in answer.evidence] == ["guide"]


def test_a_search_with_no_sure_answer_gives_the_closest_passages_as_such(server):
    close = Evidence("guide.html", "The span is 412 metres.", 0, 23, section="Size", anchor="size")

    def search(question: str):
        return NotMine("Nothing says 9999.", related=(close,))

    server.calls("search", question="Is it 9999?").says("412 metres, not 9999.")
    answer = server.agent("anthropic", search).ask_sync("Length?")
    assert all(said in server.heard() for said in ("No sure answer", "guide.html#size", "412"))
    assert answer.trace[-1].data == {"figures": ["9999"]}
    assert (answer.evidence, answer.related) == ((), (close,))


def test_a_figure_from_nowhere_is_marked(server, add):
    server.calls("add", a="4321x", b=1).calls("add", a=400, b=56).says("456, or 4321 with 77.")
    answer = server.agent("openai", add).ask_sync("Sum, and mind the 77.")
    assert answer.text == "456, or 4321 with 77.\n(Not found in any tool result: 4321.)"
    assert (answer.value, answer.confidence) == ("456, or 4321 with 77.", 0.2)
    assert answer.trace[-1].data == {"figures": ["4321"]}


def test_context_policies_apply_in_order_before_every_request(server, add):
    seen = []

    class DropResults:
        def fit(self, messages):
            seen.append(sum(isinstance(p, ToolOutput) for m in messages for p in m.content))
            return messages[:2]

    class Count:
        def fit(self, messages):
            seen.append(len(messages))
            return messages

    server.calls("add", a=1, b=1).calls("add", a=2, b=2).says("Done.")
    server.agent("openai", add, context=[DropResults(), Count()]).ask_sync("Go.")
    assert seen == [0, 2, 1, 2, 2, 2]
    assert [len(request["messages"]) for request in server.requests] == [2, 2, 2]


@pytest.mark.parametrize("name", TALKERS)
def test_what_a_budget_leaves_is_still_a_valid_request(server, name):
    def page(number: int):
        return f"page{number} " * 100

    for number in range(4):
        server.calls("page", number=number)
    agent = server.says("Read.").agent(name, page, context=[RecencyBudget(500)])
    assert agent.ask_sync("Read them all.").text == "Read."
    kept = [word in server.heard() for word in ("Read them all.", "page0", "page3")]
    assert kept == [True, False, True]


def test_a_policy_that_cannot_fit_ends_the_run(server):
    class Tight:
        def fit(self, messages):
            raise LmmError("Too long.")

    assert server.agent(context=[Tight()]).ask_sync("Hello.").text == "Too long."


def test_the_model_gets_only_what_the_symbolic_provider_refuses(server, add):
    agent = server.says("Waves.").agent("symbolic+ollama", add)
    free = agent.ask_sync("add 2 and 3")
    assert (free.value, free.model, server.requests) == (5, None, [])
    paid = agent.ask_sync("Write a poem about the sea.")
    assert (paid.text, paid.model) == ("Waves.", "ollama:tiny")
    assert [step.kind for step in paid.trace][-2:] == ["fallback", "model"]


def test_a_blocked_call_is_not_passed_to_the_model(server, add):
    hooked = server.agent("symbolic+ollama", tool(add, read_only=True), hooks=[Forbid()])
    assert "Not today." in hooked.ask_sync("add 2 and 3").text
    unapproved = server.agent("symbolic+ollama", tool(add, confirm=True), approve=lambda _: False)
    assert "not approved" in unapproved.ask_sync("add 2 and 3").text
    assert not server.requests


def test_a_failed_effect_is_not_passed_to_the_model(server):
    def cancel_order(order: int):
        """Cancel an order."""
        raise OSError("The line went dead.")

    assert server.agent("symbolic+ollama", cancel_order).ask_sync("cancel order 12").kind == "error"
    assert not server.requests


def test_a_call_that_the_model_took_over_does_not_stay_waiting(server, recorded, calls):
    @recorded
    def cancel_order(order: int):
        """Cancel an order."""

    agent, conversation = server.agent("symbolic+ollama", cancel_order), Conversation()
    server.calls("cancel_order", order=12).says("Done.").says("Pardon?")
    assert agent.ask_sync("cancel the order", conversation=conversation).text == "Done."
    assert not conversation.state
    assert calls == [("cancel_order", {"order": 12})]
