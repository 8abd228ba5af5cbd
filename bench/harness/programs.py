"""Reads what each verifier prints."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from .process import Execution, execute

OK, TIMEOUT, UNDECIDED, FAILED = "ok", "timeout", "undecided", "failed"
DECIDED = ("satisfied", "violated")


@dataclass(frozen=True)
class Outcome:
    """What one run gave. A figure that the program does not print is None."""

    status: str = OK
    reason: str = ""
    verdicts: tuple[str, ...] = ()
    discrete_states: int | None = None
    explored: int | None = None
    stored: int | None = None
    transitions: int | None = None
    search_seconds: float | None = None
    wall_seconds: float = 0
    cpu_seconds: float = 0
    peak_bytes: int = 0


Reader = Callable[[Execution], Outcome]


def run(command: Sequence[str], read: Reader, time_limit: float) -> Outcome:
    execution = execute(command, time_limit)
    if execution.status is None:
        outcome = Outcome(TIMEOUT, f"no answer in {time_limit:g} s")
    else:
        try:
            outcome = read(execution)
        except (KeyError, TypeError, ValueError):
            complaint = " ".join(execution.errors.split())[:300] or "its output has no answer"
            outcome = Outcome(FAILED, f"exit status {execution.status}: {complaint}")
    return replace(outcome, wall_seconds=execution.wall_seconds,
                   cpu_seconds=execution.cpu_seconds, peak_bytes=execution.peak_bytes)


def _expect_status(execution: Execution, *statuses: int) -> None:
    if execution.status not in statuses:
        raise ValueError(execution.status)


def read_foliot(execution: Execution) -> Outcome:
    _expect_status(execution, 0, 1, 2, 3)
    document = json.loads(execution.output)
    parts = document["results"] if "results" in document and document["results"] else [document]
    verdicts = tuple(part["verdict"] for part in parts if "verdict" in part)
    if open_parts := [part for part in parts if part.get("verdict", DECIDED[0]) not in DECIDED]:
        return Outcome(FAILED if "error" in verdicts else UNDECIDED,
                       "; ".join(dict.fromkeys(part["reason"] for part in open_parts)), verdicts)
    return Outcome(verdicts=verdicts,
                   discrete_states=None if verdicts else document["discrete_states"],
                   explored=sum(part["explored"] for part in parts),
                   stored=sum(part["stored"] for part in parts),
                   transitions=sum(part.get("transitions", 0) for part in parts) or None,
                   search_seconds=sum(part["seconds"] for part in parts))


def tchecker_reader(answer: str = "") -> Reader:
    """`answer` is the key that holds the verdict, if a question was asked."""
    def read(execution: Execution) -> Outcome:
        _expect_status(execution, 0)
        values = dict(re.findall(r"^([A-Z_]+) (\S+)$", execution.output, re.MULTILINE))
        verdicts = {"true": "satisfied", "false": "violated"}
        return Outcome(verdicts=(verdicts[values[answer]],) if answer else (),
                       explored=int(values["VISITED_STATES"]), stored=int(values["STORED_STATES"]),
                       transitions=int(values["VISITED_TRANSITIONS"]),
                       search_seconds=float(values["RUNNING_TIME_SECONDS"]))

    return read


def read_tchecker_graph(execution: Execution) -> Outcome:
    """Counts the discrete states in the certificate of `-C graph`."""
    _expect_status(execution, 0)
    states = set(re.findall(r'intval="([^"]*)".*vloc="([^"]*)"', execution.output))
    return Outcome(discrete_states=len(states))


def read_verifyta(execution: Execution) -> Outcome:
    def verdict(report: str) -> str:
        match = re.search(r"-- Formula is (NOT )?satisfied", report)
        return "unknown" if not match else "violated" if match[1] else "satisfied"

    def total(kind: str) -> int | None:
        return sum(map(int, re.findall(rf"-- States {kind} : (\d+)", execution.output))) or None

    _expect_status(execution, 0)
    verdicts = tuple(map(verdict, execution.output.split("Verifying formula")[1:]))
    if not verdicts:
        raise ValueError(execution.output)
    if "unknown" in verdicts:
        return Outcome(UNDECIDED, "a formula has no definite answer", verdicts)
    return Outcome(verdicts=verdicts, explored=total("explored"), stored=total("stored"))
