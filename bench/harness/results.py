"""The figures of a run, their ratios, and results.csv."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from statistics import geometric_mean
from typing import TypeVar

from .comparisons import COMPARISONS
from .files import read_table, write_table
from .programs import OK, TIMEOUT, Outcome

Item = TypeVar("Item")


@dataclass(frozen=True)
class Row:
    """One entrant on one model. The figures of `outcome` are medians over `runs`."""

    entrant: str
    workers: int
    setting: str
    runs: int
    date: str
    command: str
    outcome: Outcome
    reused: bool = False


@dataclass
class Heat:
    """One comparison on one model. The first row is the baseline."""

    comparison: str
    model: str
    digest: str
    in_means: bool
    rows: list[Row]
    faults: list[str] = field(default_factory=list)

    def seconds(self, row: Row) -> float:
        if COMPARISONS[self.comparison].without_start_up and row.outcome.search_seconds:
            return row.outcome.search_seconds
        return row.outcome.wall_seconds


@dataclass(frozen=True)
class Ratio:
    """The baseline's figures over an entrant's: above 1, the entrant is faster or smaller."""

    time: float
    memory: float
    is_lower_bound: bool  # the baseline was stopped at the time limit
    in_means: bool


def ratio(heat: Heat, row: Row) -> Ratio | None:
    baseline = heat.rows[0]
    is_lower_bound = (baseline.outcome.status == TIMEOUT
                      and not COMPARISONS[heat.comparison].without_start_up)
    if (row is baseline or heat.faults or row.outcome.status != OK
            or not (baseline.outcome.status == OK or is_lower_bound)):
        return None
    return Ratio(heat.seconds(baseline) / heat.seconds(row),
                 baseline.outcome.peak_bytes / row.outcome.peak_bytes,
                 is_lower_bound, heat.in_means and not is_lower_bound)


def ratios_by_entrant(heats: Iterable[Heat]) -> dict[str, dict[str, Ratio]]:
    """Maps an entrant and then a model to the ratio, where there is one."""
    ratios: dict[str, dict[str, Ratio]] = {}
    for heat in heats:
        for row in heat.rows:
            if found := ratio(heat, row):
                ratios.setdefault(row.entrant, {})[heat.model] = found
    return ratios


def mean_ratio(ratios: Iterable[Ratio]) -> Ratio | None:
    counted = [item for item in ratios if item.in_means]
    if not counted:
        return None
    return Ratio(geometric_mean(item.time for item in counted),
                 geometric_mean(item.memory for item in counted), False, True)


def grouped(items: Iterable[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


_COLUMNS = ["comparison", "model", "entrant", "workers", "setting", "runs",
            *(column.name for column in fields(Outcome)),
            "time_ratio", "memory_ratio", "in_means", "faults", "reused", "date", "digest",
            "command"]


def _record(heat: Heat, row: Row) -> dict[str, object]:
    found = ratio(heat, row)
    record = asdict(row) | asdict(row.outcome) | {
        "comparison": heat.comparison, "model": heat.model, "digest": heat.digest,
        "verdicts": " ".join(row.outcome.verdicts), "faults": "; ".join(heat.faults),
        "time_ratio": found and found.time, "memory_ratio": found and found.memory,
        "in_means": found and found.in_means}
    return {key: round(value, 6) if isinstance(value, float) else value
            for key, value in record.items()}


def write_csv(path: Path, heats: Sequence[Heat]) -> None:
    write_table(path, _COLUMNS, (_record(heat, row) for heat in heats for row in heat.rows), ",")


def _row(record: dict[str, str]) -> Row:
    def count(column: str) -> int | None:
        return int(record[column]) if record[column] else None

    outcome = Outcome(
        record["status"], record["reason"], tuple(record["verdicts"].split()),
        count("discrete_states"), count("explored"), count("stored"), count("transitions"),
        float(record["search_seconds"]) if record["search_seconds"] else None,
        float(record["wall_seconds"]), float(record["cpu_seconds"]), int(record["peak_bytes"]))
    return Row(record["entrant"], int(record["workers"]), record["setting"], int(record["runs"]),
               record["date"], record["command"], outcome, reused=True)


def read_csv(path: Path) -> dict[tuple[str, str, str], Row]:
    """The rows worth reusing, by comparison, digest of the model, and entrant."""
    records = read_table(path, _COLUMNS, ",")
    try:
        return {(record["comparison"], record["digest"], record["entrant"]): _row(record)
                for record in records if record["status"] in (OK, TIMEOUT)}
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
