"""A network of timed automata, limited to what TChecker and UPPAAL both say with one meaning.

Expressions and assignments are text in the syntax that the two share: arithmetic, comparisons,
`&&` and array elements. Every name is global, and a reachable step never leaves a range.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class If:
    condition: str
    body: Sequence[Statement]


@dataclass(frozen=True)
class While:
    condition: str
    body: Sequence[Statement]


@dataclass(frozen=True)
class Procedure:
    """A function in UPPAAL, and inlined in TChecker. Parameters are integers, by value."""

    name: str
    parameters: Sequence[str]
    body: Sequence[Statement]

    def __call__(self, *arguments: int | str) -> Call:
        return Call(self, [str(argument) for argument in arguments])


@dataclass(frozen=True)
class Call:
    procedure: Procedure
    arguments: Sequence[str]


Statement = str | If | While | Call


@dataclass(frozen=True)
class Integer:
    """A variable, or with `length` an array, of values from 0 to `maximum` that start at 0."""

    name: str
    maximum: int
    length: int | None


@dataclass(frozen=True)
class Location:
    name: str
    invariant: str
    kind: Literal["", "urgent", "committed"]
    label: str


@dataclass(frozen=True)
class Edge:
    """`sync` is empty, `channel!` or `channel?`. A broadcast's receiver has no guard."""

    source: str
    target: str
    guard: str
    sync: str
    updates: Sequence[str | Call]


@dataclass
class Process:
    """The first location is the initial one."""

    name: str
    locations: list[Location] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)

    def location(self, name: str, invariant: str = "", *,
                 kind: Literal["", "urgent", "committed"] = "", label: str = "") -> None:
        self.locations.append(Location(name, invariant, kind, label))

    def edge(self, source: str, target: str, guard: str = "", *, sync: str = "",
             do: Sequence[str | Call] = ()) -> None:
        self.edges.append(Edge(source, target, guard, sync, do))


@dataclass
class Network:
    """The safety property is that no reachable state has all of the `forbidden` labels."""

    forbidden: Sequence[str]
    broadcasts: Sequence[str] = ()
    clocks: list[str] = field(default_factory=list)
    integers: list[Integer] = field(default_factory=list)
    procedures: list[Procedure] = field(default_factory=list)
    processes: list[Process] = field(default_factory=list)

    def clock(self, name: str) -> str:
        self.clocks.append(name)
        return name

    def integer(self, name: str, maximum: int, length: int | None = None) -> None:
        self.integers.append(Integer(name, maximum, length))

    def procedure(self, name: str, parameters: Sequence[str], *body: Statement) -> Procedure:
        self.procedures.append(Procedure(name, parameters, body))
        return self.procedures[-1]

    def process(self, name: str) -> Process:
        self.processes.append(Process(name))
        return self.processes[-1]

    def channels(self) -> list[str]:
        return list(dict.fromkeys(edge.sync[:-1] for process in self.processes
                                  for edge in process.edges if edge.sync))

    def users(self, sync: str) -> list[str]:
        """The processes that have an edge with this `channel!` or `channel?`."""
        return [process.name for process in self.processes
                if any(edge.sync == sync for edge in process.edges)]
