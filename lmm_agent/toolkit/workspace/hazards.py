"""Commands that do harm beyond a workspace, told by what they run and not by what they mention.

This catches accidents. Whoever wants to can spell any command so that no rule knows it.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice, takewhile
from pathlib import Path

from lmm_agent.toolkit.workspace.places import ShellState, with_folder_as_variable
from lmm_agent.toolkit.workspace.shell_syntax import Command, commands

_MAX_DEPTH = 4
_MAX_STAGES = 16  # how far back a pipeline is followed

_KEYWORDS = frozenset({"!", "{", "if", "then", "elif", "else", "while", "until", "do"})
_WRAPPERS = {  # programs that run the rest of the line, with their options that take a value
    "sudo": ("-u", "-g"),
    "doas": ("-u",),
    "env": ("-u", "-C"),
    "timeout": ("-s", "-k"),
    "xargs": ("-I",),
    **dict.fromkeys(("busybox", "command", "exec", "nice", "nohup", "setsid", "time"), ()),
}
_SHELLS = frozenset({"sh", "bash", "dash", "ksh", "zsh"})
_INTERPRETERS = _SHELLS | {"python", "python3", "perl", "ruby", "node"}
_DOWNLOADERS = frozenset({"curl", "wget"})
_DISK_TOOLS = frozenset({"mkfs", "mke2fs", "mkswap", "wipefs", "blkdiscard", "fdisk", "parted"})
_POWER = frozenset({"shutdown", "reboot", "halt", "poweroff"})

_PREAMBLE = re.compile(r"\w+=.*|-.*|[\d.]+[smhd]?", re.DOTALL)
_FIND_OPTIONS = frozenset({"-H", "-L", "-P"})
_FIND_ALL = re.compile(
    r"(?:-depth |-xdev |-mindepth [01] |-maxdepth \d+ |-type [fd] )*-(?:del|exec)"
)
_DISK = re.compile(r"/dev/(?:[shv]d|xvd|nvme|mmcblk|r?disk|mapper/|md\d|dm-|loop|mem$)")
_SYSTEM_FILE = re.compile(r"/(?:etc|boot|usr|bin|sbin|lib|sys|proc/sys)\b")
_FORK_BOMB = re.compile(r"(?:^|[;&\n])[ \t]*([\w:]+)\s*\(\)\s*\{\s*\1\s*\|\s*\1\s*&")
_RUN_DOWNLOAD = re.compile(
    r"(?:^|[;&|\n])[ \t]*(?:sudo )?(?:\w{0,2}sh|source|\.) +<\( *(?:curl|wget)"
)
_DOWNLOAD = re.compile(r"\s*(?:\$\(|`)\s*(?:curl|wget)\b")


@dataclass(frozen=True, slots=True)
class _Run:
    program: str
    arguments: Sequence[str]
    command: Command
    place: ShellState

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]

    def has(self, letters: str, *names: str) -> bool:
        """Whether one of these short or long options is given."""
        short = "".join(word for word in self.arguments if re.fullmatch(r"-\w+", word))
        return any(letter in short for letter in letters) or any(n in self.arguments for n in names)


def hazard(line: str, root: Path) -> str | None:
    """What the line would destroy if it began in ``root``, as words to follow "it", or ``None``."""
    return _hazard(with_folder_as_variable(line), ShellState(root), 0)


def _hazard(line: str, place: ShellState, depth: int) -> str | None:
    if depth > _MAX_DEPTH:
        return "nests shells too deeply to be checked"
    if _FORK_BOMB.search(line):
        return "starts processes without end"
    if _RUN_DOWNLOAD.search(line):
        return "runs a download unseen"
    for command in commands(line):
        run = _run(command, place)
        found = [harm for rule, harm in _RULES if rule(run)]
        inner = (_hazard(script, place, depth + 1) for script in _scripts(run))
        if harm := next(filter(None, found or inner), None):
            return harm
        is_entering = run.program in ("cd", "pushd")
        place = place.after(command.words, next(iter(run.operands), "~") if is_entering else None)
    return None


def _run(command: Command, place: ShellState) -> _Run:
    """The program that a command comes down to, past assignments and the likes of sudo."""
    words = iter(command.words)
    valued: Sequence[str] = ()
    for word in words:
        name = posixpath.basename(word)
        if word in ("-v", "-V") and "command" in command.words:  # only looks a program up
            break
        if word in valued:
            next(words, None)
        elif name in _WRAPPERS:
            valued = _WRAPPERS[name]
        elif word not in _KEYWORDS and not _PREAMBLE.fullmatch(word):
            return _Run(name, list(words), command, place)
    return _Run("", (), command, place)


def _scripts(run: _Run) -> Iterator[str]:
    if run.program == "eval":
        yield " ".join(run.arguments)
    elif run.program in _SHELLS and run.has("c"):
        yield from run.operands


def _deletes_broadly(run: _Run) -> bool:
    if run.program == "find" and ("-delete" in run.arguments or "rm" in run.arguments):
        return _finds_broadly(run)
    is_recursive = run.program == "rm" and run.has("rR", "--recursive")
    return is_recursive and any(map(run.place.is_broad, run.operands))


def _finds_broadly(run: _Run) -> bool:
    """Picking some files from all of the workspace is everyday work. From above it, it is not."""
    words = list(dropwhile(_FIND_OPTIONS.__contains__, run.arguments))
    starts = list(takewhile(lambda word: not word.startswith("-"), words))
    takes_all = _FIND_ALL.match(" ".join(words[len(starts) :]))
    return any(
        run.place.is_broad(start, follow=run.has("", "-H", "-L"))
        and (takes_all or run.place.outside(start))
        for start in starts or ["."]
    )


def _changes_rights_broadly(run: _Run) -> bool:
    changes = run.program in ("chmod", "chown", "chgrp") and run.has("R", "--recursive")
    return changes and any(run.place.is_broad(path, follow=True) for path in run.operands)


def _written(run: _Run) -> list[str]:
    named = run.operands if run.program in ("tee", "shred", "truncate") else []
    if run.program == "dd":
        named = [word.removeprefix("of=") for word in run.operands if word.startswith("of=")]
    paths = [*run.command.outputs, *named]
    return [target for path in paths for target in run.place.outside(path)]


def _overwrites_a_disk(run: _Run) -> bool:
    formats = run.program.partition(".")[0] in _DISK_TOOLS and not run.has("l", "--list", "--help")
    return formats or any(map(_DISK.match, _written(run)))


def _overwrites_the_system(run: _Run) -> bool:
    return any(map(_SYSTEM_FILE.match, _written(run)))


def _stops_the_machine(run: _Run) -> bool:
    if run.program == "systemctl":
        return not _POWER.isdisjoint(run.operands)
    return run.program in _POWER or (run.program == "init" and run.operands in (["0"], ["6"]))


def _kills_everything(run: _Run) -> bool:
    return run.program == "killall5" or (run.program == "kill" and "-1" in run.arguments[1:])


def _runs_a_download(run: _Run) -> bool:
    if run.program in _SHELLS | {"eval"} and any(map(_DOWNLOAD.match, run.operands)):
        return True
    reads_its_input = not run.operands or (run.program in _SHELLS and run.has("s"))
    if run.program not in _INTERPRETERS or not reads_its_input:
        return False
    stages = islice(_upstream(run), _MAX_STAGES)
    return any(_run(stage, run.place).program in _DOWNLOADERS for stage in stages)


def _upstream(run: _Run) -> Iterator[Command]:
    command = run.command
    while command.source is not None:
        yield (command := command.source)


def _erases_records(run: _Run) -> bool:
    return (run.program == "history" and run.has("c")) or (
        run.program == "crontab" and run.has("r")
    )


_RULES: tuple[tuple[Callable[[_Run], bool], str], ...] = (
    (_deletes_broadly, "deletes the workspace, a home or a system folder"),
    (_changes_rights_broadly, "changes the rights of the workspace, a home or a system folder"),
    (_overwrites_a_disk, "overwrites a disk"),
    (_overwrites_the_system, "overwrites a system file"),
    (_stops_the_machine, "stops the machine"),
    (_kills_everything, "ends every process"),
    (_runs_a_download, "runs a download unseen"),
    (_erases_records, "erases the shell's history or the scheduled jobs"),
)
