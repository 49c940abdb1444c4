"""Effects, drivers and predictions, on simulated rows whose causes are known."""

import numpy as np
import pandas as pd
import pytest

from lmm_agent import LmmAgent, Table
from lmm_agent.core import limits


def trial(seed, size=300):
    """Age raises the dose, the coffee and the recovery. The dose adds 2, and coffee nothing."""
    rng = np.random.default_rng(seed)
    age, luck = rng.normal(50, 10, size), rng.normal(20, 3, size)
    dose, coffee = age / 5 + rng.normal(0, 2, size), age / 10 + rng.normal(0, 1, size)
    sleep = dose / 2 + rng.normal(0, 1, size)
    noise = rng.normal(0, 1, size) * (1 + np.abs(dose - 10))
    recovery = dose + 2 * sleep + age / 2 + noise
    arm = np.resize(["control", "treated"], size)
    columns = {"age": age, "dose": dose, "coffee": coffee, "sleep": sleep, "luck": luck}
    return pd.DataFrame({**columns, "arm": arm, "recovery": recovery + 3 * (arm == "treated")})


def ask(frame, *questions):
    with LmmAgent() as agent:
        agent.ingest(Table.from_frame(frame, name="patients"))
        answers = [agent.ask_sync(question) for question in questions]
    return answers[0] if len(answers) == 1 else answers


def ends(answer):
    assert answer.answered, answer.text
    return [answer.table.column(name).plain()[0] for name in ("low", "high")]


@pytest.mark.parametrize(
    ("question", "truth"),
    [
        ("effect of dose on recovery, holding age fixed", 2),
        ("effect of coffee on recovery, holding age fixed", 0),
        ("effect of luck on recovery", 0),
        ("effect of arm on recovery, controlling for age and dose", 3),
    ],
)
def test_an_effect_is_found_and_called_an_association(question, truth):
    answer = ask(trial(1, 3000), question)
    low, high = ends(answer)
    assert low < truth < high < low + 1
    assert "is associated with" in answer.text


def test_a_confounder_misleads_until_it_is_held_fixed():
    assert ends(ask(trial(1), "effect of coffee on recovery"))[0] > 1


@pytest.mark.parametrize(
    "question",
    [
        "Assuming age causes dose and recovery, and dose causes recovery, "
        "what is the effect of dose on recovery?",
        "effect of dose on recovery, given that age causes dose and dose causes recovery",
    ],
)
def test_a_stated_graph_picks_what_to_hold_fixed(question):
    answer = ask(trial(1, 3000), question)
    assert answer.value == pytest.approx(2, abs=0.2), answer.text
    assert "changes recovery by" in answer.text
    assert "associated" not in answer.text


@pytest.mark.parametrize(
    "graph",
    [
        "assuming age causes dose and recovery",
        "holding sleep fixed, assuming dose causes sleep and sleep causes recovery",
    ],
)
def test_a_graph_that_does_not_support_the_claim_leaves_an_association(graph):
    text = ask(trial(1), f"effect of dose on recovery, {graph}").text
    assert "is associated with" in text
    assert "By your graph" in text


def test_drivers_rank_a_cause_above_noise():
    table = ask(trial(2), "What drives recovery?").table
    found = {row[0]: row for row in table.rows}
    assert table.rows[0][0] in ("dose", "age", "sleep")
    assert found["luck"][-1] == "unclear"
    assert found["coffee"][1] > 10 > 1 > found["coffee"][2]


def test_nothing_drives_noise():
    answer = ask(trial(2), "What drives luck?")
    assert answer.answered
    assert answer.value is None


@pytest.mark.parametrize(
    ("question", "length", "is_outside"),
    [
        ("What would the swing be if the length were 4?", 4, False),
        ("If length were 4, what would swing be?", 4, False),
        ("Predict swing when length is 4", 4, False),
        ("What would swing be if length were 25?", 25, True),
    ],
)
def test_a_prediction_follows_the_law(question, length, is_outside):
    lengths = np.linspace(1, 9, 60)
    swings = 2 * np.sqrt(lengths) + np.random.default_rng(0).normal(0, 0.02, 60)
    answer = ask(pd.DataFrame({"length": lengths, "swing": swings}), question)
    assert answer.value == pytest.approx(2 * np.sqrt(length), rel=0.02), answer.text
    assert ("extrapolation" in answer.text) == is_outside


def test_an_unseen_combination_is_an_extrapolation():
    answer = ask(trial(3), "What would recovery be if age were 30 and dose were 16?")
    assert "no rows have such a combination" in answer.text


def test_intervals_cover_the_truth():
    """Each of 200 trials is a group or a filter, so that one table serves for all."""
    frame = pd.concat(trial(seed, 60).assign(study=f"s{seed}") for seed in range(200))
    questions = [f"effect of dose on recovery for s{n}, holding age fixed" for n in range(200)]
    *effects, related = ask(frame, *questions, "correlation of age and dose by study")
    assert 0.9 <= np.mean([low < 2 < high for low, high in map(ends, effects)]) <= 0.98
    assert (
        0.9 <= np.mean([low < 0.5**0.5 < high for _, _, low, high, _ in related.table.rows]) <= 0.98
    )


def test_a_caller_analyses_only_their_own_rows():
    frame = trial(4).assign(doctor=np.resize(["ann", "bob", "cy"], 300))
    own = frame[frame.doctor == "ann"]
    with LmmAgent() as agent:
        agent.ingest(Table.from_frame(frame, name="patients"))
        agent.knowledge.set_owner("patients", "doctor")
        answer = agent.ask_sync("correlation between dose and recovery", caller="ann")
    assert answer.value == pytest.approx(own.dose.corr(own.recovery))


def test_a_database_gives_all_of_its_rows_or_none(tmp_path, monkeypatch):
    import sqlite3

    frame, connection = trial(5, 9000), sqlite3.connect(tmp_path / "trial.sqlite")
    frame.to_sql("patients", connection, index=False)
    connection.close()
    with LmmAgent() as agent:
        agent.ingest(tmp_path / "trial.sqlite")
        whole = agent.ask_sync("99th percentile of dose")
        monkeypatch.setattr(limits, "MAX_QUERY_ROWS", 8000)
        cut = agent.ask_sync("98th percentile of dose")
    assert whole.value == pytest.approx(frame.dose.quantile(0.99))
    assert not cut.answered
    assert "more than 8,000 rows" in cut.text
