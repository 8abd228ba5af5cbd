"""Runs the heats: picks TChecker's setting, alternates the entrants, and takes medians."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from statistics import median, median_low

from . import agreement
from .catalogue import SETTINGS, Model, family_and_size
from .comparisons import COMPARISONS, Entrant, Tools, with_setting
from .programs import OK, TIMEOUT, Outcome, read_tchecker_graph, run, tchecker_reader
from .results import Heat, Row

TRIAL_SECONDS = 2.0
# Up to this many stored states, TChecker's graph is small enough to print and count.
GRAPH_STATES = 20_000


def summarize(outcomes: Sequence[Outcome]) -> Outcome:
    """The medians of the runs, or the last run if it went wrong."""
    if outcomes[-1].status != OK:
        return outcomes[-1]
    medians = {}
    for figure in fields(Outcome):
        values = [getattr(outcome, figure.name) for outcome in outcomes]
        if all(isinstance(value, (int, float)) for value in values):
            medians[figure.name] = (median_low if isinstance(values[0], int) else median)(values)
    return replace(outcomes[0], **medians)


@dataclass
class Runner:
    tools: Tools
    repeats: int
    time_limit: float
    earlier: Mapping[tuple[str, str, str], Row]
    _family_settings: dict[str, str] = field(default_factory=dict)
    _timed_out: set[tuple[str, str, str]] = field(default_factory=set)

    def _race(self, model: Model, time_limit: float) -> str:
        """The fastest setting, if one ends in time. None runs for longer than the best so far."""
        best = ""
        for setting in SETTINGS:
            command = with_setting([self.tools.tck_reach, str(model.tchecker)], setting)
            outcome = run(command, tchecker_reader(), time_limit)
            if outcome.status == OK and outcome.wall_seconds < time_limit:
                best, time_limit = setting, outcome.wall_seconds
        return best

    def _setting(self, model: Model) -> str:
        family = family_and_size(model.name)[0]
        if not model.peer_setting:
            model.peer_setting = (self._race(model, min(TRIAL_SECONDS, self.time_limit))
                                  or self._family_settings.get(family)
                                  or self._race(model, self.time_limit) or SETTINGS[0])
        self._family_settings[family] = model.peer_setting
        return model.peer_setting

    def _alternate(self, entrants: Sequence[Entrant]) -> dict[str, list[Outcome]]:
        """An entrant drops out after a run without an answer."""
        outcomes: dict[str, list[Outcome]] = {entrant.name: [] for entrant in entrants}
        for _ in range(self.repeats):
            for entrant in entrants:
                so_far = outcomes[entrant.name]
                if not so_far or so_far[-1].status == OK:
                    so_far.append(run(entrant.command, entrant.read, self.time_limit))
        return outcomes

    def _count_in_graph(self, entrant: Entrant, outcome: Outcome) -> Outcome:
        """Adds TChecker's count of discrete states, from one more run that is not timed."""
        if outcome.verdicts or outcome.stored is None or outcome.stored > GRAPH_STATES:
            return outcome
        command = [entrant.command[0], "-C", "graph", *entrant.command[1:]]
        graph = run(command, read_tchecker_graph, self.time_limit)
        return replace(outcome, discrete_states=graph.discrete_states)

    def _row(self, model: Model, entrant: Entrant, outcomes: Sequence[Outcome]) -> Row:
        outcome, setting = summarize(outcomes), ""
        if entrant.takes_setting:
            outcome, setting = self._count_in_graph(entrant, outcome), model.peer_setting
        return Row(entrant.name, entrant.workers, setting, len(outcomes),
                   datetime.now().astimezone().isoformat(timespec="seconds"),
                   shlex.join(entrant.command), outcome)

    def _rows_without_running(self, comparison: str, model: Model,
                              entrants: Sequence[Entrant]) -> dict[str, Row]:
        rows, digest = {}, model.digest()
        for entrant in entrants:
            earlier = self.earlier.get((comparison, digest, entrant.name))
            if entrant.is_peer and earlier:
                rows[entrant.name] = earlier
            elif (comparison, family_and_size(model.name)[0], entrant.name) in self._timed_out:
                skipped = Outcome("skipped", "a smaller size reached the time limit")
                rows[entrant.name] = Row(entrant.name, entrant.workers, "", 0, "", "", skipped)
        return rows

    def heat(self, comparison: str, model: Model) -> Heat:
        """Models must come with the sizes of each family rising."""
        entrants = COMPARISONS[comparison].entrants(self.tools, model)
        rows = self._rows_without_running(comparison, model, entrants)
        running = [replace(entrant, command=with_setting(entrant.command, self._setting(model)))
                   if entrant.takes_setting else entrant
                   for entrant in entrants if entrant.name not in rows]
        outcomes = self._alternate(running)
        rows |= {entrant.name: self._row(model, entrant, outcomes[entrant.name])
                 for entrant in running}
        self._timed_out |= {(comparison, family_and_size(model.name)[0], name)
                            for name, row in rows.items() if row.outcome.status == TIMEOUT}
        testimonies = [(entrant.name, outcome) for entrant in entrants for outcome
                       in [rows[entrant.name].outcome, *outcomes.get(entrant.name, [])]]
        return Heat(comparison, model.name, model.digest(), model.in_means,
                    [rows[entrant.name] for entrant in entrants],
                    agreement.faults(comparison, model, testimonies))
