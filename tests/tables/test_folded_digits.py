import pytest

from lmm_agent import LmmAgent, Table


@pytest.mark.parametrize("amount", ["½ cup", "²nd batch"])
def test_a_sign_that_folds_to_a_digit_does_not_hide_the_table(amount):
    amounts = [amount, "2 cups", "3 spoons", "4 large", "5 pinches"]
    rows = list(zip(["Sugar", "Flour", "Oil", "Eggs", "Salt"], amounts, strict=True))
    agent = LmmAgent()
    agent.ingest(Table(["ingredient", "amount"], rows, name="recipe"))
    assert agent.ask_sync("what is the amount of flour?").value == "2 cups"
    for question in ("which ingredient has 4?", "which ingredient has the highest amount?"):
        assert not [step for step in agent.ask_sync(question).trace if step.kind == "error"]
