"""What this machine is."""

import os
import platform
import re
from pathlib import Path


def _processor_fact(name: str) -> str:
    match = re.search(rf"^{name}\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return match[1] if match else ""


def cores() -> int:
    return len(os.sched_getaffinity(0))


def describe() -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (f"{_processor_fact('model name') or platform.machine()}, {cores()} cores, "
            f"{memory / 2**30:.0f} GiB, {platform.system()} {platform.release()}; "
            f"load {os.getloadavg()[0]:.2f} at the start")


def instruction_sets() -> list[str]:
    """The values of --simd that this processor runs, the widest first."""
    flags = set(_processor_fact("flags").split())
    needs = {"avx512": "avx512f avx512bw avx512vl", "avx2": "avx2 bmi1 bmi2", "portable": ""}
    return [name for name, needed in needs.items() if flags.issuperset(needed.split())]
