"""The tables of results.md."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from .catalogue import family_and_size
from .comparisons import COMPARISONS
from .programs import OK, Outcome
from .results import Heat, Ratio, Row, grouped, mean_ratio, ratio, ratios_by_entrant


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))


def _code_block(lines: Iterable[str]) -> list[str]:
    return [*("    " + part for line in lines for part in line.splitlines()), ""]


def figure(value: float) -> str:
    """Three significant digits, and no exponent."""
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}" if value > 0 else "0"


def _count(value: int | None) -> str:
    return "" if value is None else f"{value:,}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int) -> list[str]:
    rule = ["---"] * text_columns + ["---:"] * (len(header) - text_columns)
    return [*(f"| {' | '.join(cells)} |" for cells in [header, rule, *rows]), ""]


def _ratio_cells(found: Ratio | None) -> list[str]:
    if not found:
        return ["", ""]
    shape = "> {}" if found.is_lower_bound else "{}" if found.in_means else "({})"
    return [shape.format(figure(value)) for value in (found.time, found.memory)]


def _row_cells(heat: Heat, row: Row) -> list[str]:
    outcome = row.outcome
    model = _escaped(heat.model) + (" **FAULT**" if heat.faults else "")
    names = [model if row is heat.rows[0] else "",
             _escaped(f"{row.entrant} {row.setting}") + (" †" if row.reused else "")]
    if outcome.status != OK:
        return [*names, outcome.status, *[""] * 7]
    answer = " ".join(outcome.verdicts) or _count(outcome.discrete_states)
    explored, stored = outcome.explored, outcome.stored
    expansions = f"{explored / stored:.2f}" if explored and stored else ""
    return [*names, answer, _count(stored), expansions, figure(heat.seconds(row)),
            figure(outcome.cpu_seconds), figure(outcome.peak_bytes / 2**20),
            *_ratio_cells(ratio(heat, row))]


def _means(heats: Sequence[Heat]) -> list[str]:
    rows = []
    for entrant, ratios in ratios_by_entrant(heats).items():
        if mean := mean_ratio(ratios.values()):
            times = {model: found.time for model, found in ratios.items() if found.in_means}
            worst = min(times, key=lambda model: times[model])
            rows.append([entrant, f"{len(times)} of {len(heats)}", *_ratio_cells(mean),
                         f"{figure(times[worst])} ({_escaped(worst)})"])
    header = [f"Geometric means against {heats[0].rows[0].entrant}", "Models", "Time ratio",
              "Memory ratio", "Least time ratio"]
    return _table(header, rows, 1) if rows else []


def _notes(heats: Sequence[Heat]) -> Iterator[str]:
    if days := sorted({row.date[:10] for heat in heats for row in heat.rows if row.reused}):
        yield (f"† Reused from {_escaped(', '.join(days))}: **these figures are not from the same "
               "sitting** as the others, so the ratios are only a guide.\n")
    for heat in heats:
        for row in heat.rows:
            if row.outcome.status != OK and not heat.faults:
                yield "- " + _escaped(f"{heat.model}, {row.entrant}: {row.outcome.reason}")
    yield ""


def _section(name: str, heats: Sequence[Heat]) -> list[str]:
    comparison = COMPARISONS[name]
    header = ["Model", "Run", "Answer", "Stored", "Expansions per stored",
              "Search s" if comparison.without_start_up else "Wall s", "CPU s", "Peak MiB",
              "Time ratio", "Memory ratio"]
    return [f"## {comparison.title}", "", *_means(heats),
            *_table(header, (_row_cells(heat, row) for heat in heats for row in heat.rows), 2),
            *_notes(heats), f"The commands for {_escaped(heats[0].model)}:", "",
            *_code_block(row.command for row in heats[0].rows)]


def _growth_rows(explorations: Mapping[str, Outcome]) -> Iterator[list[str]]:
    smaller: list[tuple[int, float]] = []
    for model, outcome in explorations.items():
        if outcome.transitions and outcome.search_seconds:
            cost = outcome.search_seconds / outcome.transitions
            growth = [figure((cost / its_cost) ** (1 / math.log10(outcome.transitions / count)))
                      for count, its_cost in smaller if 10 * count <= outcome.transitions]
            yield [_escaped(model), _count(outcome.transitions), figure(cost * 1e9),
                   growth[-1] if growth else ""]
            smaller.append((outcome.transitions, cost))


def _growth(heats: Sequence[Heat]) -> list[str]:
    explorations = [heat for heat in heats
                    if heat.comparison in ("alone", "tchecker") and not heat.faults]
    rows: list[list[str]] = []
    for members in grouped(explorations, lambda heat: family_and_size(heat.model)[0]).values():
        outcomes = {heat.model: heat.rows[-1].outcome for heat in members}
        if len(outcomes) > 1:
            rows += _growth_rows(outcomes)
    if not rows:
        return []
    return ["## foliot's time per transition", "",
            "Growth is the factor by which that time rises for ten times the transitions, taken "
            "from the nearest size with at most a tenth of them.", "",
            *_table(["Model", "Transitions", "ns each", "Growth"], rows, 1)]


def render(heats: Sequence[Heat], invocation: str, circumstances: Mapping[str, str]) -> str:
    lines = ["# Benchmark results", "", *_code_block([invocation]),
             *(f"- {key}: {_escaped(value)}" for key, value in circumstances.items()), "",
             "An answer is the verdicts, or the number of discrete states. A ratio is the first "
             "run's figure over this one's, so above 1 is faster or smaller. Means leave out "
             "ratios in brackets, and those after `>`, where the first run reached the time limit.",
             ""]
    if faults := [f"{heat.model} ({heat.comparison}): {fault}"
                  for heat in heats for fault in heat.faults]:
        lines += ["## FAULTS", "", *(f"- {_escaped(fault)}" for fault in faults), ""]
    for name, members in grouped(heats, lambda heat: heat.comparison).items():
        lines += _section(name, members)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines + _growth(heats)))
