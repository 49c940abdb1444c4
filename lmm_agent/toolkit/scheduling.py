"""The schedule as tools. Whose jobs they touch is settled by the request being served."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from lmm_agent.core.answer import Answer
from lmm_agent.core.callers import current_caller
from lmm_agent.core.limits import MAX_CALLER_JOBS
from lmm_agent.core.request import current_request
from lmm_agent.core.tool import Tool
from lmm_agent.language.terms import word_terms
from lmm_agent.scheduling.origin import Origin, origin_of

if TYPE_CHECKING:
    from lmm_agent.scheduling.job import Job
    from lmm_agent.scheduling.scheduler import Scheduler

ADD, LIST, CANCEL = "schedule_job", "list_scheduled_jobs", "cancel_scheduled_jobs"

_NOT_RUNNING = "It will fire only while my schedule is running, and it is not running here."


def schedule_tools(scheduler: Scheduler) -> list[Tool]:
    """They do not bid. ``agents.scheduling`` reads the requests that are for them."""
    jobs = _Jobs(scheduler)
    text, flag = {"type": "string"}, {"type": "boolean"}

    def schema(**properties: object) -> dict[str, object]:
        return {"type": "object", "properties": properties, "required": list(properties)}

    return [
        Tool(
            ADD,
            'Do a task, or give a reminder, at times such as "every weekday at 9am".',
            schema(task=text, when=text, is_reminder=flag),
            jobs.add,
            symbolic=False,
        ),
        Tool(
            LIST,
            "List the user's scheduled jobs and reminders.",
            schema(only_reminders=flag),
            jobs.list,
            symbolic=False,
            read_only=True,
        ),
        Tool(
            CANCEL,
            'Cancel a scheduled job or reminder by its number or its words, or "all" of them.',
            schema(which=text, only_reminders=flag),
            jobs.cancel,
            symbolic=False,
        ),
    ]


def jobs_of(scheduler: Scheduler, caller: str) -> list[Job]:
    """The caller's jobs that are still to fire. The program's own are the local user's."""
    owned = (job for job in scheduler.jobs if getattr(origin_of(job.task), "caller", "") == caller)
    return [job for job in owned if job.next_time]


@dataclass(frozen=True, slots=True)
class _Jobs:
    """The tools' functions. They are plain, since a write waits for the disk."""

    scheduler: Scheduler

    def add(self, task: str, when: str, is_reminder: bool) -> Answer:
        from lmm_agent.scheduling.time_phrases import read_times

        request = current_request.get()
        assert request is not None
        times = read_times(when, self.scheduler.local(request.now))
        if times is None or not times.is_clear:
            return Answer.refusal(f'I cannot tell which time "{when}" is.')
        if len(jobs_of(self.scheduler, request.caller)) >= MAX_CALLER_JOBS and request.caller:
            return Answer.refusal(
                f"You have {MAX_CALLER_JOBS} jobs, which is the limit. Cancel one."
            )
        name = request.conversation.name if request.conversation else None
        metadata = {} if is_reminder else dict(request.metadata)
        origin = Origin(request.caller, when if times.repeats else "", is_reminder, name, metadata)
        description = (f"Reminder: {task}" if task else "Reminder") if is_reminder else task
        moment = f"{times} {'' if times.repeats else request.now}"
        job = self.scheduler.add(
            origin.task(description, moment), at=times.at, every=times.every, cron=times.cron
        )
        text = f"Scheduled. {_line(job)}"
        return _told(text if self.scheduler.is_running else f"{text} {_NOT_RUNNING}", job.id)

    def list(self, only_reminders: bool) -> Answer:
        jobs = self._numbered(only_reminders)
        none = "You have no reminders." if only_reminders else "Nothing is scheduled."
        return _told(_lines(jobs) or none, [job.task.description for _, job in jobs])

    def cancel(self, which: str, only_reminders: bool) -> Answer:
        jobs = self._numbered(only_reminders)
        if which.isdecimal():
            meant = [(number, job) for number, job in jobs if number == int(which)]
        else:
            wanted = set() if which == "all" else set(word_terms(which))
            meant = [(n, job) for n, job in jobs if wanted <= set(word_terms(_line(job)))]
        if not meant:
            others = f"Nothing was cancelled. You have:\n{_lines(jobs)}"
            return Answer.refusal(others if jobs else "There is nothing to cancel.")
        if len(meant) > 1 and which != "all":
            advice = f'Say which, as in "cancel job {meant[0][0]}", or "cancel all jobs".'
            return Answer.refusal(f"{advice}\n{_lines(meant)}")
        text = "\n".join(f"Cancelled. {_line(job)}" for _, job in meant)
        return _told(text, [job.task.description for _, job in meant if job.cancel()])

    def _numbered(self, only_reminders: bool) -> Sequence[tuple[int, Job]]:
        jobs = enumerate(jobs_of(self.scheduler, current_caller()), 1)
        return [(n, job) for n, job in jobs if not only_reminders or _is_reminder(job)]


def _is_reminder(job: Job) -> bool:
    return getattr(origin_of(job.task), "is_reminder", False)


def _lines(jobs: Sequence[tuple[int, Job]]) -> str:
    return "\n".join(f"{number}. {_line(job)}" for number, job in jobs)


def _line(job: Job) -> str:
    often = getattr(origin_of(job.task), "when", "")
    when = _written(due) if (due := job.next_time) else "now"
    when = f"{often[0].lower()}{often[1:]}, next {when}" if often else when
    return f'"{job.task.description}", {when}.'


def _written(due: datetime) -> str:
    from lmm_agent.language.moments import calendar_name, written_day

    return f"on {calendar_name('weekdays', due.weekday())} {written_day(due)} at {due:%H:%M}"


def _told(text: str, value: object) -> Answer:
    return Answer(answered=True, text=text, value=value, kind="schedule", confidence=1.0)
