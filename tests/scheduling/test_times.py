"""When jobs fire. Each is really run, on a clock that waiting moves."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent import LmmAgent, LmmError, Scheduler, Task
from lmm_agent.scheduling.timing import Calendar, Cron


@pytest.fixture
def firings(make, clock):
    def firings(count, start=None, **when):
        if start:
            clock.now = datetime.fromisoformat(start).astimezone(UTC)
        agent = make(sleeps=True)
        job = agent.schedule("tick", **when)
        zone = job.next_time.tzinfo

        async def work(task):
            if len(agent.fired) == count:
                job.cancel()

        agent.work = work
        agent.run_schedule_sync()
        return [f"{moment.astimezone(zone):%m-%d %H:%M%z}" for _, moment in agent.fired]

    return firings


@pytest.mark.parametrize(
    ("at", "expected"),
    [
        (datetime(2030, 1, 9, 10), "01-09 10:00"),
        (datetime(2030, 1, 9, 10, tzinfo=UTC), "01-09 12:00"),
        (time(9), "01-08 09:00"),
        (timedelta(minutes=90), "01-07 11:30"),
        ("2030-01-09 10:15", "01-09 10:15"),
        ("2030-01-09T10:15Z", "01-09 12:15"),
        ("tomorrow at 9am", "01-08 09:00"),
        ("now", "01-07 10:00"),
        ("at 17:30", "01-07 17:30"),
        ("09:00", "01-08 09:00"),
        ("on Friday at noon", "01-11 12:00"),
        (" in  2 hours ", "01-07 12:00"),
    ],
)
def test_at_fires_once(firings, at, expected):
    assert firings(2, at=at, timezone="Europe/Helsinki") == [f"{expected}+0200"]


@pytest.mark.parametrize(
    "every", [900, 900.0, timedelta(minutes=15), "15 minutes", "Every 15 min"], ids=repr
)
def test_every_counts_from_now(firings, every):
    assert firings(2, every=every) == ["01-07 08:15+0000", "01-07 08:30+0000"]


def test_at_starts_a_repeating_job_and_a_past_start_only_sets_the_beat(firings, clock):
    assert firings(2, at=clock.now, every="hour") == ["01-07 08:00+0000", "01-07 09:00+0000"]
    assert firings(1, at="2029-01-01 00:20", every="hourly") == ["01-07 09:20+0000"]


def test_the_end_of_the_month_comes_back_after_february(firings):
    days = [fired[:5] for fired in firings(3, at="2030-01-31 09:00", every="month")]
    assert days == ["01-31", "02-28", "03-31"]


@pytest.mark.parametrize("cron", ["0 0 * * 0", "0 0 * * 7", "0 0 * * sun", "@weekly"])
def test_weekday_zero_is_sunday(firings, cron):
    assert firings(2, cron=cron) == ["01-13 00:00+0000", "01-20 00:00+0000"]


def test_a_day_of_the_month_or_of_the_week_will_do(firings):
    assert [fired[:5] for fired in firings(3, cron="0 9 10 * FRI")] == ["01-10", "01-11", "01-18"]


class TestClocksGoBack:
    """In Helsinki on 29 October 2017, 03:00 to 04:00 came twice."""

    @pytest.mark.parametrize(
        "when", [{"cron": "30 * * * *"}, {"at": "2017-10-29 02:30", "every": "hour"}]
    )
    def test_an_hourly_job_fires_in_both_hours(self, firings, when):
        assert firings(4, "2017-10-29 02:00+03:00", timezone="Europe/Helsinki", **when) == [
            "10-29 02:30+0300",
            "10-29 03:30+0300",
            "10-29 03:30+0200",
            "10-29 04:30+0200",
        ]

    @pytest.mark.parametrize("when", [{"cron": "30 3 * * *"}, {"at": "03:30", "every": "day"}])
    def test_a_daily_job_fires_in_the_first_only(self, firings, when):
        fired = firings(2, "2017-10-29 00:00+03:00", timezone="Europe/Helsinki", **when)
        assert fired == ["10-29 03:30+0300", "10-30 03:30+0200"]

    def test_a_job_added_in_the_second_hour_is_not_due_in_the_first(self, firings):
        fired = firings(1, "2017-10-29 03:10+02:00", cron="30 3 * * *", timezone="Europe/Helsinki")
        assert fired == ["10-30 03:30+0200"]


class TestClocksGoForward:
    """In Los Angeles on 13 March 2022, there was no 02:00 to 03:00."""

    START, ZONE = "2022-03-12 12:00-08:00", "America/Los_Angeles"

    @pytest.mark.parametrize("when", [{"cron": "0 0 * * *"}, {"at": "00:00", "every": 86_400}])
    def test_no_midnight_is_skipped(self, firings, when):
        fired = firings(3, self.START, timezone=self.ZONE, **when)
        assert fired == ["03-13 00:00-0800", "03-14 00:00-0700", "03-15 00:00-0700"]

    @pytest.mark.parametrize("when", [{"cron": "30 2 * * *"}, {"at": "02:30", "every": "day"}])
    def test_a_time_in_the_gap_fires_as_the_gap_ends(self, firings, when):
        fired = firings(2, self.START, timezone=self.ZONE, **when)
        assert fired == ["03-13 03:00-0700", "03-14 02:30-0700"]

    @pytest.mark.parametrize("when", [{"every": "24 hours"}, {"at": "in 24 hours"}])
    def test_hours_are_elapsed_time(self, firings, when):
        assert firings(1, self.START, timezone=self.ZONE, **when) == ["03-13 13:00-0700"]


@given(
    zone=st.sampled_from(["Europe/Helsinki", "Australia/Lord_Howe", "America/Sao_Paulo"]),
    day=st.sampled_from(["02-17", "03-24", "04-01", "09-29", "10-13", "10-27"]),
    minutes=st.integers(0, 3 * 24 * 60),
    hour=st.integers(0, 4),
    minute=st.sampled_from([0, 15, 45]),
)
def test_the_calendar_agrees_with_cron_across_clock_changes(zone, day, minutes, hour, minute):
    moment = datetime.fromisoformat(f"2017-{day}T00:00Z") + timedelta(minutes=minutes)
    daily = Calendar(zone, f"2016-01-01T{hour:02}:{minute:02}", 0, 1)
    for _ in range(3):
        due = daily.after(moment)
        assert due == Cron(zone, f"{minute} {hour} * * *").after(moment)
        assert moment < due <= moment + timedelta(hours=25)
        moment = due


def test_the_zone_is_the_first_that_is_named():
    def zone_of(job_zone=None, at="2040-01-01 09:00", scheduler_zone=None):
        agent = LmmAgent(
            scheduler=Scheduler(timezone=scheduler_zone),
            clock=lambda: datetime(2030, 1, 1, tzinfo=timezone(timedelta(hours=5.5))),
        )
        return agent.schedule("x", at=at, timezone=job_zone).next_time.strftime("%H%z")

    tokyo = datetime(2040, 1, 1, 9, tzinfo=ZoneInfo("Asia/Tokyo"))
    assert zone_of() == "09+0530"
    assert zone_of(scheduler_zone="Europe/Paris") == "09+0100"
    assert zone_of(at=tokyo, scheduler_zone="Europe/Paris") == "09+0900"
    assert zone_of(UTC, tokyo, "Europe/Paris") == "00+0000"


def test_with_no_zone_a_time_is_this_machines():
    job = LmmAgent().schedule("x", at="2040-07-01 09:00")
    assert job.next_time == datetime(2040, 7, 1, 9).astimezone()


@pytest.mark.parametrize(
    ("when", "message"),
    [
        ({}, "needs a time"),
        ({"cron": "* * * * *", "every": 5}, "Leave out"),
        ({"cron": "61 * * * *"}, "bad minute"),
        ({"cron": "daily"}, "five fields"),
        ({"cron": "0 0 30 2 *"}, "bad day-of-month"),
        ({"cron": 5}, "must be a str"),
        *(({"every": bad}, "Cannot repeat") for bad in (0, -1, True, float("nan"), "Monday", "")),
        ({"every": "2 hours on weekdays"}, "Cannot repeat"),
        ({"every": float("inf")}, "beyond the calendar"),
        ({"at": timedelta.max}, "beyond the calendar"),
        ({"at": "soon"}, "Cannot read"),
        ({"at": "9am unless it rains"}, "Cannot read"),
        ({"at": "tomorrow at 3 o'clock"}, "two ways"),
        ({"at": "tomorrow"}, "no time of day"),
        ({"at": date(2031, 1, 1)}, "must be a datetime"),
        ({"every": 5, "timezone": "helsinki"}, 'Did you mean "Europe/Helsinki"'),
        ({"every": 5, "timezone": "Europe"}, "no time zone"),
        ({"every": 5, "timezone": 2}, "no time zone"),
    ],
)
def test_a_time_that_cannot_be_read_adds_nothing(make, when, message):
    agent = make()
    with pytest.raises(LmmError, match=message):
        agent.schedule("tick", **when)
    assert agent.scheduler.jobs == ()


@pytest.mark.parametrize(
    ("task", "message"),
    [(" ", "empty"), (Task("x", data={"n": {1}}), "JSON"), (Task("x", data={1: 2}), "JSON")],
)
def test_a_task_that_cannot_be_stored_is_refused(make, task, message):
    with pytest.raises(LmmError, match=message):
        make().schedule(task, every=5)
