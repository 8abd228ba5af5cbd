"""The command line of bench/run."""

import argparse
import math
import shlex
import shutil
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from models.families import SUITES

from . import machine
from .comparisons import COMPARISONS

BUILD = Path(__file__).resolve().parents[2] / "build"


def _program(text: str) -> str:
    if not shutil.which(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a program")
    return text


def _count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def _counts(text: str) -> list[int]:
    return list(dict.fromkeys(map(_count, text.split(","))))


def seconds(text: str) -> float:
    if not 0 < float(text) < 1e9:
        raise ValueError(text)
    return float(text)


def _names(text: str) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in text.split(",")))


def _names_among(choices: Collection[str]) -> Callable[[str], list[str]]:
    def parse_names(text: str) -> list[str]:
        for name in _names(text):
            if name not in choices:
                raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(choices)}")
        return _names(text)

    return parse_names


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bench/run", description="Times foliot against other verifiers, or against itself.",
        epilog="Exit status: 1 if answers differ or a program fails, 2 for bad usage, "
               "3 if interrupted.")
    add = parser.add_argument
    doubling = [2**power for power in range(1 + int(math.log2(max(2, machine.cores()))))]
    add("targets", nargs="+", metavar="TARGET",
        help=f"a suite ({', '.join(SUITES)}), a folder of models, or a model")
    add("--foliot", type=_program, default=str(BUILD / "foliot"), metavar="PATH",
        help="default: build/foliot")
    for peer in ("--tck-reach", "--tck-liveness", "--verifyta"):
        add(peer, type=_program, metavar="PATH", help="compare with this program")
    add("--compare", type=_names_among(COMPARISONS), metavar="A,B",
        help=f"some of {', '.join(COMPARISONS)} (default: those of the given programs, or alone)")
    add("-o", "--output", type=Path, default=BUILD / "bench-results", metavar="FOLDER",
        help="default: build/bench-results")
    add("--repeats", type=_count, default=3, metavar="N", help="runs of each (default: 3)")
    add("--time-limit", type=seconds, default=120.0, metavar="SECONDS",
        help="for each run (default: 120)")
    add("--size", help="keep only the models that have this size in their counts.tsv")
    add("--only", type=_names, default=["*"], metavar="GLOB,...",
        help="keep only the models with these names")
    add("--leave-out", type=_names, default=[], metavar="GLOB,...",
        help="run these models, but leave them out of the means")
    add("--reuse", type=Path, metavar="CSV",
        help="take the other programs' figures from an earlier results.csv")
    for name in ("--threads", "--ranks"):
        add(name, type=_counts, default=doubling, metavar="1,2",
            help="the counts to compare (default: powers of two up to the cores)")
    add("--simd", type=_names_among(machine.instruction_sets()),
        default=machine.instruction_sets(), metavar="A,B",
        help="the instruction sets to compare (default: all that this processor has)")
    add("--mpirun", type=shlex.split, default="mpirun --oversubscribe", metavar="COMMAND",
        help="the launcher, without -n (default: %(default)s)")
    add("--foliot-args", type=shlex.split, default=[], metavar="TEXT",
        help="more arguments for foliot, as in --foliot-args='--order dfs'")
    add("--no-plots", action="store_true", help="write only the tables")
    return parser


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    options.compare = options.compare or [
        name for name, comparison in COMPARISONS.items()
        if comparison.peer_option and getattr(options, comparison.peer_option)] or ["alone"]
    for name in options.compare:
        peer = COMPARISONS[name].peer_option
        if peer and not getattr(options, peer):
            parser.error(f"--compare {name} needs --{peer.replace('_', '-')}")
    return options
