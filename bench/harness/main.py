"""bench/run: chooses the models, runs each comparison on each, and writes the results."""

import importlib.util
import shlex
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path

from models.families import SUITES, suite_members

from . import catalogue, machine, markdown, results
from .catalogue import Model
from .comparisons import COMPARISONS, Tools
from .files import write_whole
from .options import parse
from .process import execute
from .programs import OK
from .results import Heat
from .runner import Runner

EXIT_FAULT, EXIT_USAGE, EXIT_INTERRUPTED = 1, 2, 3


def _matching(models: Sequence[Model], patterns: Sequence[str]) -> list[Model]:
    def matches(model: Model, pattern: str) -> bool:
        names = [model.name, *(path.name for path in model.forms())]
        return any(fnmatchcase(name, pattern) for name in names)

    for pattern in patterns:
        if not any(matches(model, pattern) for model in models):
            raise ValueError(f"no model matches '{pattern}'")
    return [model for model in models if any(matches(model, pattern) for pattern in patterns)]


def _choose_models(options: Namespace) -> list[Model]:
    paths: list[Path] = []
    for target in options.targets:
        paths += (catalogue.generate(suite_members(target), options.output / "models")
                  if target in SUITES else [Path(target)])
    models = catalogue.load(paths)
    if not models:
        raise ValueError(f"no models in {', '.join(options.targets)}")
    for model in _matching(models, options.leave_out):
        model.in_means = False
    if options.size:
        models = [model for model in models if model.size == options.size]
        if not models:
            raise ValueError(f"no model has the size '{options.size}' in its {catalogue.COUNTS}")
    return _matching(models, options.only)


def _circumstances(options: Namespace) -> dict[str, str]:
    return {"Date": datetime.now().astimezone().isoformat(" ", "minutes"),
            "Machine": machine.describe(),
            "Version": execute([options.foliot, "--version"], options.time_limit).output,
            "Method": f"medians of {options.repeats} alternating runs, "
                      f"each limited to {options.time_limit:g} s"}


def _announce(heat: Heat) -> None:
    figures = [f"{row.entrant} " + (f"{markdown.figure(heat.seconds(row))} s"
                                    if row.outcome.status == OK else row.outcome.status)
               for row in heat.rows]
    print(f"{heat.model} ({heat.comparison}): {', '.join(figures)}", file=sys.stderr)
    for fault in heat.faults:
        print(f"FAULT: {heat.model}: {fault}", file=sys.stderr)


def _heats(options: Namespace, models: Sequence[Model]) -> Iterator[Heat]:
    tools = Tools(options.foliot, options.foliot_args, options.tck_reach, options.tck_liveness,
                  options.verifyta, options.mpirun, options.threads, options.ranks, options.simd)
    runner = Runner(tools, options.repeats, options.time_limit,
                    results.read_csv(options.reuse) if options.reuse else {})
    for name in options.compare:
        suitable = [model for model in models if COMPARISONS[name].entrants(tools, model)]
        if len(suitable) < len(models):
            print(f"{name}: {len(models) - len(suitable)} of {len(models)} models lack the format "
                  "or the labels that this comparison needs", file=sys.stderr)
        for model in suitable:
            yield runner.heat(name, model)


def _write(options: Namespace, heats: Sequence[Heat], tables: str) -> None:
    results.write_csv(options.output / "results.csv", heats)
    write_whole(options.output / "results.md", tables)
    if not options.no_plots:
        from . import plots  # only they need matplotlib
        plots.remove(options.output)
        plots.write(options.output, heats)


def _benchmark(options: Namespace, invocation: str) -> int:
    if not options.no_plots and not importlib.util.find_spec("matplotlib"):
        raise ValueError("the plots need python3-matplotlib: install it, or pass --no-plots")
    options.output.mkdir(parents=True, exist_ok=True)
    models, circumstances = _choose_models(options), _circumstances(options)
    heats, status = [], 0
    try:
        for heat in _heats(options, models):
            heats.append(heat)
            _announce(heat)
    except KeyboardInterrupt:
        circumstances["Incomplete"] = "the run was interrupted"
        status = EXIT_INTERRUPTED
    if not heats:
        if status:
            return status
        raise ValueError("no model suits the comparisons")
    tables = markdown.render(heats, invocation, circumstances)
    _write(options, heats, tables)
    print(tables)
    print(f"The results are in {options.output}", file=sys.stderr)
    if faulty := dict.fromkeys(heat.model for heat in heats if heat.faults):
        print(f"FAULT: answers differ or a program failed on {', '.join(faulty)}", file=sys.stderr)
        return EXIT_FAULT
    return status


def main(arguments: Sequence[str]) -> int:
    # The measured program has a session of its own, so it is this process that must end it.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        return _benchmark(parse(arguments), shlex.join(["bench/run", *arguments]))
    except (OSError, ValueError) as error:
        print(f"bench/run: error: {error}", file=sys.stderr)
        return EXIT_USAGE
