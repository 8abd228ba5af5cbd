"""What is run against what. The first entrant of a comparison is the baseline of its ratios."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .catalogue import Model
from .programs import Reader, read_foliot, read_verifyta, tchecker_reader


@dataclass(frozen=True)
class Tools:
    foliot: str
    foliot_arguments: Sequence[str]
    tck_reach: str
    tck_liveness: str
    verifyta: str
    mpirun: Sequence[str]
    threads: Sequence[int]
    ranks: Sequence[int]
    simd: Sequence[str]


@dataclass(frozen=True)
class Entrant:
    name: str
    command: Sequence[str]
    read: Reader = read_foliot
    is_peer: bool = False
    takes_setting: bool = False  # tck-reach, whose command still lacks its algorithm and order
    workers: int = 1


@dataclass(frozen=True)
class Comparison:
    title: str
    entrants: Callable[[Tools, Model], list[Entrant]]  # none if the model lacks what it needs
    peer_option: str = ""
    without_start_up: bool = False  # ratios use the time that the program reports for its search


def with_setting(command: Sequence[str], setting: str) -> list[str]:
    algorithm, order = setting.split()
    return [command[0], "-a", algorithm, "-s", order, *command[1:]]


def _foliot(tools: Tools, *arguments: str | Path, threads: int = 1) -> list[str]:
    return [tools.foliot, *map(str, arguments), "--json", "--threads", str(threads),
            *tools.foliot_arguments]


def _explore(tools: Tools, model: Model, *options: str, threads: int = 1) -> list[str]:
    return _foliot(tools, "explore", model.forms()[0], *options, threads=threads)


def _alone(tools: Tools, model: Model) -> list[Entrant]:
    return [Entrant("foliot", _explore(tools, model))]


def _tchecker(tools: Tools, model: Model) -> list[Entrant]:
    if not model.tchecker:
        return []
    return [Entrant("TChecker", [tools.tck_reach, str(model.tchecker)], tchecker_reader(),
                    is_peer=True, takes_setting=True), *_alone(tools, model)]


def _labels(tools: Tools, model: Model) -> list[Entrant]:
    if not (model.tchecker and model.labels):
        return []
    question = ["-l", model.labels, str(model.tchecker)]
    return [Entrant("TChecker", [tools.tck_reach, *question], tchecker_reader("REACHABLE"),
                    is_peer=True, takes_setting=True),
            Entrant("foliot", _foliot(tools, "check", *question))]


def _buchi(tools: Tools, model: Model) -> list[Entrant]:
    if not (model.tchecker and model.labels):
        return []
    # TChecker's other algorithm, ndfs, asks for all the labels in one state.
    command = [tools.tck_liveness, "-a", "couvscc", "-l", model.labels, str(model.tchecker)]
    return [Entrant("TChecker", command, tchecker_reader("CYCLE"), is_peer=True),
            Entrant("foliot", _foliot(tools, "check", model.tchecker, "--buchi", model.labels))]


def _verifyta(tools: Tools, model: Model) -> list[Entrant]:
    if not model.uppaal:
        return []
    files = [str(path) for path in (model.uppaal, model.queries) if path]
    return [Entrant("UPPAAL", [tools.verifyta, "-squ", *files], read_verifyta, is_peer=True),
            Entrant("foliot", _foliot(tools, "check", *files))]


def _forms(tools: Tools, model: Model) -> list[Entrant]:
    if not (model.tchecker and model.uppaal):
        return []
    return [Entrant("TChecker form", _foliot(tools, "explore", model.tchecker)),
            Entrant("UPPAAL form", _foliot(tools, "explore", model.uppaal))]


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _threads(tools: Tools, model: Model) -> list[Entrant]:
    return [Entrant(_counted(count, "thread"), _explore(tools, model, threads=count), workers=count)
            for count in tools.threads]


def _ranks(tools: Tools, model: Model) -> list[Entrant]:
    return [Entrant(_counted(count, "rank"),
                    [*tools.mpirun, "-n", str(count), *_explore(tools, model)], workers=count)
            for count in tools.ranks]


def _simd(tools: Tools, model: Model) -> list[Entrant]:
    return [Entrant(name, _explore(tools, model, "--simd", name)) for name in tools.simd]


COMPARISONS = {
    "tchecker": Comparison("The whole state space, against TChecker", _tchecker, "tck_reach"),
    "labels": Comparison("Reachability of labels, against TChecker", _labels, "tck_reach"),
    "buchi": Comparison("Büchi emptiness, against TChecker", _buchi, "tck_liveness"),
    "verifyta": Comparison("The model's queries, against UPPAAL", _verifyta, "verifyta"),
    "alone": Comparison("The whole state space, on one thread", _alone),
    "forms": Comparison("The UPPAAL form against the TChecker form", _forms),
    "threads": Comparison("Threads", _threads),
    "ranks": Comparison("Ranks of one thread, start-up aside", _ranks, without_start_up=True),
    "simd": Comparison("Instruction sets", _simd),
}
