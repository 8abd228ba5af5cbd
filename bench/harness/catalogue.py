"""The models of a run, and what the counts.tsv beside them says about each."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from models import tchecker, uppaal
from models.families import FAMILIES

from .files import read_table, write_table, write_whole

COUNTS = "counts.tsv"
TCHECKER_SUFFIXES = (".tck", ".txt")
UPPAAL_SUFFIXES = (".xml", ".xta", ".ta")
# In a folder, a .txt file is more often a note than a model.
FOLDER_SUFFIXES = (".tck", *UPPAAL_SUFFIXES)
SETTINGS = ("covreach bfs", "aLU-covreach bfs", "covreach dfs", "aLU-covreach dfs")


@dataclass
class Model:
    """Files that differ only in their suffix are forms of one model."""

    name: str
    tchecker: Path | None = None
    uppaal: Path | None = None
    queries: Path | None = None
    size: str = ""
    discrete_states: int | None = None
    peer_setting: str = ""
    labels: str = ""
    labels_reachable: bool | None = None
    in_means: bool = True

    def forms(self) -> list[Path]:
        return [path for path in (self.tchecker, self.uppaal) if path]

    def digest(self) -> str:
        """Changes with the files and with the question."""
        contents = [path.read_bytes() for path in (*self.forms(), self.queries) if path]
        return hashlib.sha256(b"\0".join([*contents, self.labels.encode()])).hexdigest()[:16]


def family_and_size(name: str) -> tuple[str, int]:
    """Splits a name such as fischer-10. Any other is a family of its own, of size 0."""
    match = re.fullmatch(r"(.+)[-_]([0-9]+)", name)
    return (match[1], int(match[2])) if match else (name, 0)


def generate(members: Iterable[tuple[str, int]], folder: Path) -> list[Path]:
    """Writes both forms of each member, adds it to the folder's counts.tsv, and gives the files."""
    folder.mkdir(parents=True, exist_ok=True)
    facts = _read_counts(folder)
    paths = []
    for family, size in members:
        name, network = f"{family}-{size}", FAMILIES[family].build(size)
        for suffix, render in ((".tck", tchecker.render), (".xml", uppaal.render)):
            paths.append(folder / (name + suffix))
            write_whole(paths[-1], render(network, name))
        facts.setdefault(f"{name}.tck", {}).update(
            model=f"{name}.tck", labels=",".join(network.forbidden), labels_reachable="no",
            in_means="yes" if FAMILIES[family].in_means else "no")
    columns = dict.fromkeys((column for row in facts.values() for column in row), "")
    write_table(folder / COUNTS, list(columns), (columns | row for row in facts.values()), "\t")
    return paths


def _read_counts(folder: Path) -> dict[str, dict[str, str]]:
    path = folder / COUNTS
    return {row["model"]: row for row in read_table(path, ["model"], "\t")} if path.exists() else {}


def _add_facts(model: Model, facts: dict[str, str], source: Path) -> None:
    def checked(column: str, pattern: str, expected: str) -> str:
        text = facts.get(column, "")
        if text and not re.fullmatch(pattern, text):
            raise ValueError(f"{source}: {facts['model']}: {column} is '{text}', not {expected}")
        return text

    model.size = facts.get("size", "")
    model.labels = facts.get("labels", "")
    model.peer_setting = checked("peer_setting", "|".join(SETTINGS), " or ".join(SETTINGS))
    model.in_means = checked("in_means", "yes|no", "yes or no") != "no"
    if count := checked("discrete_states", "[0-9]+", "a whole number"):
        model.discrete_states = int(count)
    if reachable := checked("labels_reachable", "yes|no", "yes or no"):
        model.labels_reachable = reachable == "yes"


def _model_files(target: Path) -> list[Path]:
    if target.is_dir():
        return sorted(path for path in target.rglob("*")
                      if path.suffix.lower() in FOLDER_SUFFIXES and path.is_file())
    if not target.exists():
        raise ValueError(f"{target}: no such suite, folder or file")
    if target.suffix.lower() not in TCHECKER_SUFFIXES + UPPAAL_SUFFIXES:
        raise ValueError(f"{target}: not a TChecker or UPPAAL model, by its suffix")
    return [target]


def load(targets: Sequence[Path]) -> list[Model]:
    """The models of these files and folders, the sizes of each family rising."""
    paths = dict.fromkeys(path.absolute() for target in targets for path in _model_files(target))
    counts = {folder: _read_counts(folder) for folder in {path.parent for path in paths}}
    models: dict[Path, Model] = {}
    for path in paths:
        is_tchecker = path.suffix.lower() in TCHECKER_SUFFIXES
        model = models.setdefault(path.with_suffix(""), Model(path.stem))
        if model.tchecker if is_tchecker else model.uppaal:
            model = models[path] = Model(path.name)
        if is_tchecker:
            model.tchecker = path
        else:
            model.uppaal = path
            model.queries = path.with_suffix(".q") if path.with_suffix(".q").exists() else None
        if facts := counts[path.parent].get(path.name):
            _add_facts(model, facts, path.parent / COUNTS)
    _tell_namesakes_apart(list(models.values()))
    return sorted(models.values(), key=lambda model: family_and_size(model.name))


def _tell_namesakes_apart(models: Sequence[Model]) -> None:
    folders = [list(model.forms()[0].parent.parts) for model in models]
    while True:
        names = [model.name for model in models]
        clashing = [(model, folder) for model, folder in zip(models, folders)
                    if names.count(model.name) > 1 and folder]
        if not clashing:
            return
        for model, folder in clashing:
            model.name = f"{folder.pop()}/{model.name}"
