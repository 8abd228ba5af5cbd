"""The plots of each comparison: ratios, cactus, and scaling with size and with workers."""

import io
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from .catalogue import family_and_size
from .comparisons import COMPARISONS
from .files import write_whole
from .programs import OK
from .results import Heat, grouped, mean_ratio, ratio, ratios_by_entrant

_MARKERS = "osD^vP"


def _literal(text: str) -> str:
    return text.encode(errors="replace").decode().replace("$", r"\$")


def _colour(heats: Sequence[Heat], entrant: str) -> str:
    return f"C{[row.entrant for row in heats[0].rows].index(entrant)}"


def _plain_numbers(axis: Axis) -> None:
    """Labels a logarithmic axis with plain numbers, however narrow its range is."""
    low, high = axis.get_view_interval()
    if high / low < 6:
        axis.set_major_locator(MaxNLocator(6))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 300 else (1,)))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(NullFormatter())
    axis.grid(alpha=0.3)


def _times(heats: Sequence[Heat]) -> dict[str, dict[str, float]]:
    """Maps an entrant and then a model to the time of a sound answer."""
    return {row.entrant: {heat.model: heat.seconds(heat.rows[index]) for heat in heats
                          if heat.rows[index].outcome.status == OK and not heat.faults}
            for index, row in enumerate(heats[0].rows)}


def _ratio_panel(axes: Axes, heats: Sequence[Heat], measure: str) -> None:
    places = {heat.model: place for place, heat in enumerate(heats)}
    for entrant, ratios in ratios_by_entrant(heats).items():
        colour = _colour(heats, entrant)
        for model, found in ratios.items():
            axes.plot(getattr(found, measure), places[model], ">" if found.is_lower_bound else "o",
                      color=colour, fillstyle="full" if found.in_means else "none")
        if mean := mean_ratio(ratios.values()):
            axes.axvline(getattr(mean, measure), color=colour, linestyle="--",
                         label=f"{entrant}: mean {getattr(mean, measure):.3g}")
    axes.axvline(1, color="black", linewidth=0.8, label=heats[0].rows[0].entrant)
    axes.set(xscale="log", xlabel=f"{measure} ratio (higher is better; hollow: not in the mean)",
             ylim=(len(heats) - 0.5, -0.5))
    axes.set_yticks(range(len(heats)), [_literal(model) for model in places])
    axes.grid(axis="y", alpha=0.3)
    _plain_numbers(axes.xaxis)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncol=2, frameon=False)


def _ratios(heats: Sequence[Heat]) -> Iterator[Figure]:
    if ratios_by_entrant(heats):
        figure = Figure((11, 2.2 + 0.25 * len(heats)))
        for axes, measure in zip(figure.subplots(1, 2, sharey=True), ("time", "memory")):
            _ratio_panel(axes, heats, measure)
        yield figure


def _cactus(heats: Sequence[Heat]) -> Iterator[Figure]:
    if any(_times(heats).values()):
        figure = Figure((7, 4.5))
        axes = figure.subplots()
        for entrant, times in _times(heats).items():
            axes.plot(range(1, len(times) + 1), sorted(times.values()), "o-", label=entrant)
        axes.set(yscale="log", xlabel="models answered", ylabel="seconds allowed for each")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        _plain_numbers(axes.yaxis)
        axes.legend()
        yield figure


def _scaling(heats: Sequence[Heat]) -> Iterator[Figure]:
    families = {family: members for family, members
                in grouped(heats, lambda heat: family_and_size(heat.model)[0]).items()
                if any(len(times) > 1 for times in _times(members).values())}
    if families:
        columns = min(4, len(families))
        lines = math.ceil(len(families) / columns)
        figure = Figure((max(7, 3.4 * columns), 0.6 + 2.9 * lines))
        for place, (family, members) in enumerate(families.items(), 1):
            axes = figure.add_subplot(lines, columns, place)
            for entrant, times in _times(members).items():
                axes.plot([family_and_size(model)[1] for model in times], list(times.values()),
                          "o-", label=entrant)
            axes.set(title=_literal(family), yscale="log", xlabel="size", ylabel="seconds")
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
            _plain_numbers(axes.yaxis)
        figure.axes[0].legend()
        yield figure


def _speed_up(heats: Sequence[Heat]) -> Iterator[Figure]:
    workers = [row.workers for row in heats[0].rows]
    if len(set(workers)) > 1:
        figure = Figure((8, max(4.5, 0.25 * len(heats))))
        axes = figure.subplots()
        for place, heat in enumerate(heats):
            points = [(row.workers, found.time) for row in heat.rows
                      if (found := ratio(heat, row)) and not found.is_lower_bound]
            if points:
                axes.plot(*zip(*sorted([(workers[0], 1), *points])), label=_literal(heat.model),
                          marker=_MARKERS[place // 10 % len(_MARKERS)])
        axes.plot(workers, [count / workers[0] for count in workers], "k:", label="linear")
        axes.set(xscale="log", yscale="log", xlabel=heats[0].comparison, ylabel="speed-up")
        axes.set_xticks(workers, [str(count) for count in workers])
        axes.minorticks_off()
        _plain_numbers(axes.yaxis)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        yield figure


_KINDS = {"ratio": _ratios, "cactus": _cactus, "scaling": _scaling, "speed-up": _speed_up}


def write(folder: Path, heats: Sequence[Heat]) -> None:
    for name, members in grouped(heats, lambda heat: heat.comparison).items():
        is_mixed = any(row.reused for heat in members for row in heat.rows)
        for kind, draw in _KINDS.items():
            for figure in draw(members):
                figure.suptitle(COMPARISONS[name].title
                                + (" (not from the same sitting)" if is_mixed else ""))
                figure.tight_layout()
                image = io.BytesIO()
                figure.savefig(image, format="png", dpi=110)
                write_whole(folder / f"{name}-{kind}.png", image.getvalue())


def remove(folder: Path) -> None:
    """Removes an earlier run's plots, which would pass for this one's."""
    for name in COMPARISONS:
        for kind in _KINDS:
            (folder / f"{name}-{kind}.png").unlink(missing_ok=True)
