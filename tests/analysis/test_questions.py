"""Analyses in English, each against numpy, pandas or scipy on the same rows."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lmm_agent import LmmAgent

rng = np.random.default_rng(4)
DOGS = pd.DataFrame(
    {
        "name": [f"dog{n}" for n in range(120)],
        "breed": ["Collie", "Boxer", "Poodle"] * 40,
        "sex": ["male", "female"] * 60,
        "height": rng.normal(50, 6, 120).round(1),
        "age": rng.integers(1, 14, 120),
    }
)
DOGS["weight"] = (DOGS.height / 2 + 5 * (DOGS.breed == "Boxer") + rng.normal(0, 1, 120)).round(1)
DOGS.loc[7, "weight"] = 55.0
BOXERS, COLLIES = (DOGS[DOGS.breed == breed] for breed in ("Boxer", "Collie"))

days = pd.date_range("2020-01-01", "2024-12-31", freq="3D")
ORDERS = pd.DataFrame(
    {
        "date": days.strftime("%Y-%m-%d"),
        "region": rng.choice(["North", "South", "West"], len(days)),
        "channel": rng.choice(["web", "phone"], len(days)),
        "revenue": (100 + 20 * (days.year - 2020) + rng.normal(0, 5, len(days))).round(2),
    }
)
ORDERS.loc[(days.year == 2024) & (ORDERS.region == "West"), "revenue"] /= 5
YEARLY = ORDERS.revenue.groupby(days.year).sum()
MONTHLY = ORDERS.revenue.groupby(days.strftime("%Y-%m")).sum()
BY_REGION = ORDERS.revenue.groupby([days.year, ORDERS.region]).sum().unstack()
GROWTH = 100 * YEARLY.pct_change().dropna()
IN_2023 = MONTHLY.index.str.startswith("2023")


@pytest.fixture(scope="module", params=["files", "database"])
def agent(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    for name, frame in (("dogs", DOGS), ("orders", ORDERS)):
        if request.param == "files":
            frame.to_csv(folder / f"{name}.csv", index=False)
        else:
            connection = sqlite3.connect(folder / "all.sqlite")
            frame.to_sql(name, connection, index=False)
            connection.close()
    with LmmAgent() as agent:
        agent.ingest(folder)
        yield agent


def cases(*groups):
    return [pytest.param(text, wanted, id=text) for wanted, *texts in groups for text in texts]


VALUES = cases(
    (
        DOGS.weight.quantile(0.9),
        "90th percentile of weight",
        "What is the 90th percentile weight?",
        "weight at the 90th percentile",
    ),
    (BOXERS.height.quantile(0.75), "upper quartile of height for Boxers"),
    (DOGS.height.var(), "What is the variance of height?"),
    (stats.iqr(DOGS.age), "interquartile range of age", "IQR of the age of dogs"),
    (DOGS.height.std(), "How spread out are the heights?", "what is the spread of height"),
    (
        DOGS.height.corr(DOGS.weight),
        "What is the correlation between height and weight?",
        "Is height correlated with weight?",
        "Are height and weight correlated?",
        "does weight correlate with height",
        "Does weight increase with height?",
        "How strongly are height and weight related?",
        "Is there a relationship between height and weight?",
    ),
    (
        BOXERS.height.corr(BOXERS.weight),
        "correlation between height and weight for Boxers",
        "Among Boxers, is height correlated with weight?",
    ),
    (stats.spearmanr(DOGS.age, DOGS.weight)[0], "Spearman correlation of age and weight"),
    (
        BOXERS.weight.mean() - COLLIES.weight.mean(),
        "Is there a significant difference in weight between Boxers and Collies?",
        "Do Boxers and Collies differ significantly in weight?",
        "Are Boxers significantly heavier than Collies?",
        "Is the average weight of Boxers significantly different from Collies?",
        "Do Boxers and Collies differ in weight?",
    ),
    (
        -DOGS.groupby("sex").height.mean().diff().iloc[1],
        "Does height differ by sex?",
        "Does height differ significantly between the sexes?",
    ),
    (
        ORDERS.revenue[days.year == 2020].mean() - ORDERS.revenue[days.year == 2023].mean(),
        "Is there a significant difference in revenue between 2020 and 2023?",
    ),
    ("Boxer", "What would be the breed when the weight is 55?"),
    (1, "Are there any outliers in weight?", "How many weight outliers are there?"),
    (GROWTH[2023], "year over year revenue growth in 2023", "revenue growth in 2023"),
    (100 * (MONTHLY["2023-03"] / MONTHLY["2022-03"] - 1), "yoy revenue growth in March 2023"),
    (100 * ((YEARLY[2024] / YEARLY[2020]) ** 0.25 - 1), "What is the CAGR of revenue?"),
    (GROWTH.idxmax(), "Which year had the highest revenue growth?"),
    (YEARLY.diff().idxmin(), "Which year had the biggest drop in revenue?"),
    (YEARLY.diff().idxmax(), "In which year did revenue rise the most?"),
    (100 * (YEARLY[2023] / YEARLY[2020] - 1), "How did revenue grow from 2020 to 2023 in percent?"),
    (
        BY_REGION.loc[2023].sub(BY_REGION.loc[2020]).idxmax(),
        "Which region grew the most in revenue from 2020 to 2023?",
        "Which region's revenue increased the most between 2020 and 2023?",
    ),
    (
        BY_REGION.loc[2023].div(BY_REGION.loc[2021]).idxmax(),
        "Which region's revenue grew fastest from 2021 to 2023?",
    ),
    (DOGS.groupby("breed").height.std().idxmax(), "Which breed has the most variable height?"),
    (DOGS.groupby("breed").height.std().idxmin(), "Which breed is the most consistent in height?"),
    ((DOGS.weight / DOGS.height).mean(), "average weight per height"),
    (
        "rising",
        "What is the trend in revenue before 2024?",
        "Is revenue in the North increasing?",
        "Is revenue going up or down in the South?",
        "How has the average revenue in the North changed over time?",
    ),
    (
        "West",
        "Why did revenue drop in 2024?",
        "Why was revenue lower in 2024?",
        "What caused the drop in revenue in 2024?",
        "Why did revenue fall from 2023 to 2024?",
        "Why did the average revenue go down in 2024?",
        "Which region contributed most to the drop in revenue in 2024?",
    ),
    ("height", "What drives weight?", "Which factors affect weight?", "what predicts weight"),
    (
        np.polyfit(DOGS.height, DOGS.weight, 1)[0],
        "What is the effect of height on weight?",
        "How does height affect weight?",
        "Does weight depend on height?",
        "Does height matter for weight?",
        "How much does weight change for each extra height?",
        "Does height have an effect on weight?",
    ),
    (
        np.linalg.lstsq(np.c_[DOGS.height, DOGS.age, np.ones(120)], DOGS.weight)[0][0],
        "What is the effect of height on weight, holding age fixed?",
        "impact of height on weight controlling for age",
        "Adjusting for age, how does height affect weight?",
    ),
)

COLUMNS = cases(
    (
        GROWTH,
        "Year over year revenue growth",
        "revenue growth by year",
        "How did revenue grow year on year?",
        "yearly revenue growth",
    ),
    (100 * MONTHLY.pct_change()[IN_2023], "month over month revenue growth in 2023"),
    (100 * ORDERS.groupby(days.year).size().pct_change()[1:], "yoy growth in the number of orders"),
    (MONTHLY.cumsum(), "running total of revenue by month", "cumulative monthly revenue"),
    (MONTHLY[IN_2023].cumsum(), "cumulative revenue by month in 2023"),
    (
        MONTHLY.rolling(3).mean().dropna(),
        "3-month moving average of revenue",
        "3 month rolling average of revenue",
        "moving average of revenue over 3 months",
    ),
    (DOGS.groupby("breed").age.quantile(0.1), "10th percentile of age by breed"),
)


@pytest.mark.parametrize(("question", "wanted"), VALUES)
def test_a_value(agent, question, wanted):
    answer = agent.ask_sync(question)
    assert answer.value == pytest.approx(wanted), answer.text


@pytest.mark.parametrize(("question", "wanted"), COLUMNS)
def test_a_figure_for_each_period_or_group(agent, question, wanted):
    answer = agent.ask_sync(question)
    assert answer.answered, answer.text
    assert [row[-1] for row in answer.table.rows] == pytest.approx(list(wanted))


@pytest.mark.parametrize(
    "question",
    [
        "correlation between height and happiness",
        "correlation between height and breed",
        "correlation between height and weight for rescued dogs",
        "correlation between height and weight in Lisbon",
        "correlation between height and revenue",
        "150th percentile of weight",
        "percentile of weight",
        "moving average of revenue",
        "trend in weight",
        "running total of weight",
        "Why did revenue drop in 2020?",
        "Why did revenue drop in 2031?",
        "Why did revenue drop in March?",
        "Why are Boxers heavy?",
        "Which region grew the most in revenue?",
        "effect of height on weight, holding diet fixed",
        "effect of height on weight, holding height fixed",
        "What would weight be if height doubled?",
        "What would weight be if height were 10% higher?",
        "What would weight be if height increased by 10?",
        "What would weight be if height were over 60?",
        "What would weight be if height were not 60?",
        "forecast revenue for 2026",
    ],
)
def test_a_refusal(agent, question):
    answer = agent.ask_sync(question)
    assert not answer.answered, answer.text


@pytest.mark.parametrize("figure", ["revenue", "the average revenue", "the number of web orders"])
def test_the_shares_of_a_change_add_up(agent, figure):
    answer = agent.ask_sync(f"Why did {figure} change in 2023?")
    assert answer.answered, answer.text
    assert sum(answer.table.column("share").plain()) == pytest.approx(100)


def test_a_drop_that_did_not_happen_is_denied(agent):
    assert agent.ask_sync("Why did revenue drop in 2022?").text.startswith("It did not fall.")


def test_an_outlier_is_named(agent):
    assert agent.ask_sync("Which dogs are outliers in weight?").table.rows[0] == ("dog7", 55.0)


def test_the_interval_of_a_difference_is_welchs(agent):
    answer = agent.ask_sync("Do Boxers and Collies differ significantly in height?")
    test = stats.ttest_ind(BOXERS.height, COLLIES.height, equal_var=False)
    assert answer.table.rows[0][1:4] == pytest.approx((*test.confidence_interval(), test.pvalue))


def test_a_follow_up_narrows_an_analysis(agent):
    chat = agent.conversation()
    agent.ask_sync("correlation between height and weight for Collies", conversation=chat)
    assert agent.ask_sync("and for Boxers?", conversation=chat).value == pytest.approx(
        BOXERS.height.corr(BOXERS.weight)
    )
