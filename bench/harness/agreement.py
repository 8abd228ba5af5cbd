"""Checks answers against each other, and against what is known of the model."""

from collections.abc import Iterator, Sequence

from .catalogue import COUNTS, Model
from .programs import DECIDED, FAILED, Outcome

# An outcome, and who gave it. An entrant has one for each of its runs.
Testimony = tuple[str, Outcome]


def _conflict(subject: str, claims: Sequence[tuple[str, object]]) -> Iterator[str]:
    if len({value for _, value in claims}) > 1:
        listed = ", ".join(f"{value} ({who})" for who, value in dict.fromkeys(claims))
        yield f"answers differ on {subject}: {listed}"


def _verdict_faults(testimonies: Sequence[Testimony]) -> Iterator[str]:
    answers = [(who, outcome.verdicts) for who, outcome in testimonies if outcome.verdicts]
    if miscounts := list(_conflict("the number of queries",
                                   [(who, len(verdicts)) for who, verdicts in answers])):
        yield from miscounts
    elif answers:
        for index in range(len(answers[0][1])):
            yield from _conflict(f"query {index + 1}", [(who, verdicts[index])
                                 for who, verdicts in answers if verdicts[index] in DECIDED])


def _count_faults(testimonies: Sequence[Testimony]) -> Iterator[str]:
    counts = [(who, outcome.discrete_states) for who, outcome in testimonies
              if outcome.discrete_states is not None]
    yield from _conflict("discrete states", counts)
    # Whoever explores everything stores at least one zone for each discrete state.
    for who, outcome in testimonies:
        if counts and outcome.stored is not None and outcome.stored < counts[-1][1]:
            yield (f"{who} stores {outcome.stored} states, but there are {counts[-1][1]} "
                   f"discrete states ({counts[-1][0]})")


def _known(comparison: str, model: Model) -> Outcome:
    if comparison == "labels" and model.labels_reachable is not None:
        return Outcome(verdicts=("satisfied" if model.labels_reachable else "violated",))
    if comparison in ("labels", "buchi", "verifyta"):
        return Outcome()
    return Outcome(discrete_states=model.discrete_states)


def faults(comparison: str, model: Model, testimonies: Sequence[Testimony]) -> list[str]:
    failures = [f"{who} failed: {outcome.reason}" for who, outcome in testimonies
                if outcome.status == FAILED]
    everyone = [(COUNTS, _known(comparison, model)), *testimonies]
    return list(dict.fromkeys([*failures, *_verdict_faults(everyone), *_count_faults(everyone)]))
