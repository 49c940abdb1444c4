"""How often the 95% intervals of analyses hold the truth, in simulated tables, asked in English."""

import numpy as np
import pandas as pd

from lmm_agent import LmmAgent, Table

DRAWS, ROWS = 300, 60


def draw(rng):
    """The columns of one table, and the true value for each question."""
    age = rng.normal(50, 10, ROWS)
    dose, coffee = age / 5 + rng.normal(0, 2, ROWS), age / 10 + rng.normal(0, 1, ROWS)
    arm = np.resize(["control", "treated", "treated"], ROWS)
    drift = np.zeros(ROWS)
    for at, shock in enumerate(rng.normal(0, 3, ROWS)):
        drift[at] = 0.5 * drift[at - 1] + shock
    columns = {
        "year": 1960 + np.arange(ROWS),
        "age": age,
        "dose": dose,
        "coffee": coffee,
        "arm": arm,
        "recovery": 2 * dose + age / 2 + rng.normal(0, 1, ROWS) * (1 + np.abs(dose - 10)),
        "pulse": np.where(arm == "treated", rng.normal(73, 2, ROWS), rng.normal(70, 6, ROWS)),
        "rainfall": 100 + np.arange(ROWS) / 2 + rng.normal(0, 3, ROWS),
        "temperature": 20 + np.arange(ROWS) / 2 + drift,
        "height": 100 + age + rng.normal(0, 4, ROWS),
    }
    return columns, {
        "effect of dose on recovery, holding age fixed": 2,
        "effect of coffee on recovery, holding age fixed": 0,
        "correlation of age and dose": 0.5**0.5,
        "Does pulse differ by arm?": -3,
        "trend in rainfall": 0.5,
        "trend in temperature": 0.5,
        "What would height be if age were 55?": 155 + rng.normal(0, 4),
    }


def main():
    rng, held = np.random.default_rng(0), {}
    for _ in range(DRAWS):
        columns, truths = draw(rng)
        with LmmAgent() as agent:
            agent.ingest(Table.from_frame(pd.DataFrame(columns), name="patients"))
            for question, truth in truths.items():
                table = agent.ask_sync(question).table
                low, high = (table.column(end).plain()[0] for end in ("low", "high"))
                held.setdefault(question, []).append(low <= truth <= high)
    for question, hits in held.items():
        print(f"{np.mean(hits):.3f}  {question}")


if __name__ == "__main__":
    main()
