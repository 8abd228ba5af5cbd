"""The families by name, and the sizes that each suite takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from . import protocols, resources
from .network import Network

SUITES = ("quick", "standard", "scaling")
SMALLEST_SIZE = 2


@dataclass(frozen=True)
class Family:
    build: Callable[[int], Network]
    quick: int
    standard: int
    scaling: Sequence[int]
    in_means: bool = True


FAMILIES = {
    "csmacd": Family(protocols.csmacd, 6, 12, range(6, 16)),
    # Most of TChecker's time and memory here is start-up, which would flatter the means.
    "fddi": Family(protocols.fddi, 6, 20, range(4, 25, 4), in_means=False),
    "fire-alarm": Family(protocols.fire_alarm, 9, 16, range(10, 21, 2)),
    "fischer": Family(resources.fischer, 6, 9, range(6, 13)),
    "job-shop": Family(resources.job_shop, 4, 6, range(3, 8)),
    "leader-election": Family(protocols.leader_election, 7, 11, range(7, 14)),
    "philosophers": Family(resources.philosophers, 5, 7, range(4, 10)),
    "production-line": Family(resources.production_line, 3, 5, range(3, 6)),
    "sliding-window": Family(protocols.sliding_window, 2, 3, range(2, 5)),
    "train-gate": Family(resources.train_gate, 5, 8, range(5, 10)),
    "watchdog-ring": Family(protocols.watchdog_ring, 16, 110, (16, 32, 64, 128, 200)),
}


def suite_members(suite: str) -> list[tuple[str, int]]:
    """Pairs of family and size, the sizes of a family rising."""
    return [(name, size) for name, family in FAMILIES.items()
            for size in {"quick": [family.quick], "standard": [family.standard],
                         "scaling": family.scaling}[suite]]
