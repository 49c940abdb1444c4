"""Ranges in a cron line that run past the end of the week, the year or the day."""

import pytest

from lmm_agent import LmmError


def firings(make, line, count, layout):
    agent = make(sleeps=True)
    job = agent.schedule("tick", cron=line)

    async def work(task):
        if len(agent.fired) == count:
            job.cancel()

    agent.work = work
    agent.run_schedule_sync()
    return " ".join(f"{moment:{layout}}" for _, moment in agent.fired)


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        ("SAT-SUN", "Sat Sun Sat"),
        ("mon-sun", "Mon Tue Wed Thu Fri Sat Sun Mon"),
        ("FRI-MON", "Mon Fri Sat Sun Mon"),
        ("5-7", "Fri Sat Sun Fri"),
        ("6-0", "Sat Sun Sat"),
        ("7-2", "Mon Tue Sun Mon"),
        ("WED,SAT-0", "Wed Sat Sun Wed"),
        ("FRI-TUE/2", "Tue Fri Sun Tue"),
        ("SUN-SUN", "Sun Sun"),
    ],
)
@pytest.mark.parametrize("times", ["0 9 * *", "0 0 9 * *"])
def test_a_range_of_weekdays_wraps_round(make, times, days, expected):
    assert firings(make, f"{times} {days}", len(expected.split()), "%a") == expected


def test_months_and_hours_wrap_round(make):
    assert firings(make, "0 22-1 * * *", 5, "%H") == "22 23 00 01 22"
    assert firings(make, "0 9 1 NOV-FEB *", 5, "%b") == "Feb Nov Dec Jan Feb"


@pytest.mark.parametrize("line", ["0 9 * * 8-1", "0 9 * * SAT-SUN/0", "0 9 * DEC-0 *", "SAT-SUN"])
def test_a_range_that_means_nothing_is_refused(make, line):
    with pytest.raises(LmmError, match="Cannot read the cron line"):
        make().schedule("tick", cron=line)
