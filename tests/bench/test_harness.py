"""bench/run from end to end, with the real foliot and stand-ins for the other verifiers."""

import csv
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness.catalogue import generate, load
from harness.programs import Outcome
from harness.results import Heat, Row, mean_ratio, ratios_by_entrant
from harness.runner import summarize

RUN = Path(__file__).resolve().parents[2] / "bench" / "run"

VERIFYTA = """
echo 'Verifying formula 1 at /nta/queries/query[1]/formula'
printf '\\033[2K -- Formula {verdict}.\\n'
echo ' -- States stored : 20 states'
echo ' -- States explored : 30 states'
echo ' -- CPU user time used : 4 ms'
echo ' -- Resident memory used : 28236 KiB'
"""

# Fischer's protocol has 18 discrete states for two processes.
TCK_REACH = """
case "$*" in
*'-a aLU-covreach -s dfs'*) ;;
*) sleep 0.5 ;;
esac
printf '%s\\n' 'REACHABLE {reachable}' 'RUNNING_TIME_SECONDS 0.1' 'STORED_STATES {states}' \\
    'VISITED_STATES 40' 'VISITED_TRANSITIONS 50'
[ "$1" != -C ] || seq {states} | sed 's/.*/  & [intval="turn=&", labels="", vloc="<a>"]/'
"""


class Command(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="a $b ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.models, self.output = self.folder / "models", self.folder / "output"
        generate([("fischer", 2)], self.models)

    def program(self, script: str) -> Path:
        path = self.folder / "program"
        path.write_text("#!/bin/sh\n" + script)
        path.chmod(0o755)
        return path

    def counts(self, *lines: str) -> None:
        (self.models / "counts.tsv").write_text("\r\n".join(lines), encoding="utf-8-sig")

    def bench(self, status: int, *arguments: str | Path, plots: bool = False) -> str:
        """Gives standard error."""
        done = subprocess.run(
            [sys.executable, RUN, self.models, "--foliot", os.environ["FOLIOT"], "-o", self.output,
             "--repeats", "2", *([] if plots else ["--no-plots"]), *arguments],
            capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr

    def column(self, name: str) -> list[str]:
        with (self.output / "results.csv").open(newline="") as file:
            return [record[name] for record in csv.DictReader(file)]

    def test_foliot_agrees_with_itself_and_the_plots_are_drawn(self) -> None:
        generate([("fischer", 3)], self.models)
        self.bench(0, "--compare", "alone,forms,threads,simd", "--threads", "1,2", plots=True)
        self.assertEqual(set(self.column("discrete_states")), {"18", "65"})
        for name in ("forms-ratio", "simd-cactus", "alone-scaling", "threads-speed-up"):
            self.assertEqual((self.output / f"{name}.png").read_bytes()[:4], b"\x89PNG")

    def test_verifyta_is_read(self) -> None:
        self.bench(0, "--verifyta", self.program(VERIFYTA.format(verdict="is satisfied")))
        self.assertEqual(self.column("verdicts"), ["satisfied", "satisfied"])
        self.assertIn("| UPPAAL | satisfied | 20 | 1.50 |",
                      (self.output / "results.md").read_text())

    def test_different_verdicts_are_a_fault_and_give_no_ratio(self) -> None:
        verifyta = self.program(VERIFYTA.format(verdict="is NOT satisfied"))
        errors = self.bench(1, "--verifyta", verifyta)
        self.assertIn("violated (UPPAAL), satisfied (foliot)", errors)
        self.assertEqual(self.column("time_ratio"), ["", ""])

    def test_maybe_is_neither_a_fault_nor_a_ratio(self) -> None:
        self.bench(0, "--verifyta", self.program(VERIFYTA.format(verdict="MAY NOT be satisfied")))
        self.assertEqual(self.column("status"), ["undecided", "ok"])
        self.assertEqual(self.column("time_ratio"), ["", ""])

    def test_a_program_that_fails_is_a_fault(self) -> None:
        self.assertIn("no licence",
                      self.bench(1, "--verifyta", self.program("echo no licence >&2; exit 1")))

    def test_larger_sizes_are_skipped_after_a_timeout(self) -> None:
        generate([("fischer", 3)], self.models)
        self.bench(0, "--verifyta", self.program("sleep 3600"), "--time-limit", "0.5")
        self.assertEqual(self.column("status")[::2], ["timeout", "skipped"])

    def test_trials_find_the_fastest_setting(self) -> None:
        self.bench(0, "--tck-reach", self.program(TCK_REACH.format(reachable="false", states=18)))
        self.assertEqual(self.column("comparison")[::2], ["tchecker", "labels"])
        self.assertEqual(self.column("setting")[::2], ["aLU-covreach dfs"] * 2)

    def test_tcheckers_graph_and_verdict_are_checked(self) -> None:
        errors = self.bench(1, "--tck-reach",
                            self.program(TCK_REACH.format(reachable="true", states=17)))
        self.assertIn("discrete states: 17 (TChecker), 18 (foliot)", errors)
        self.assertIn("satisfied (TChecker), violated (foliot)", errors)

    def test_counts_choose_the_rows_and_the_setting(self) -> None:
        generate([("fischer", 3)], self.models)
        self.counts("model\tsize\tpeer_setting", "", "fischer-2.tck\tsmall\tcovreach dfs",
                    "fischer-3.tck\tlarge\t-")
        self.bench(0, "--size", "small", "--leave-out", "fischer-2", "--repeats", "1",
                   "--tck-reach", self.program(TCK_REACH.format(reachable="false", states=18)))
        self.assertEqual(self.column("setting"), ["covreach dfs", ""])
        self.assertEqual(self.column("in_means"), ["", "False"])

    def test_a_count_that_differs_from_the_known_one_is_a_fault(self) -> None:
        self.counts("model\tdiscrete_states", "fischer-2.tck\t19")
        self.assertIn("19 (counts.tsv), 18 (foliot)", self.bench(1))

    def test_a_malformed_count_is_named(self) -> None:
        self.counts("model\tdiscrete_states", "fischer-2.tck\tmany")
        self.assertIn("fischer-2.tck: discrete_states is 'many'", self.bench(2))

    def test_figures_are_reused_and_marked_until_the_model_changes(self) -> None:
        self.bench(0, "--verifyta", self.program(VERIFYTA.format(verdict="is satisfied")))
        earlier = self.column("wall_seconds")[0]
        again: list[str | Path] = ["--verifyta", self.program("exit 1"),
                                   "--reuse", self.output / "results.csv"]
        self.bench(0, *again)
        self.assertEqual(self.column("wall_seconds")[0], earlier)
        self.assertIn("not from the same sitting", (self.output / "results.md").read_text())
        with (self.models / "fischer-2.xml").open("a") as file:
            file.write("\n")
        self.assertIn("UPPAAL failed", self.bench(1, *again))

    def test_a_name_stays_text(self) -> None:
        (self.models / "fischer-2.xml").unlink()
        (self.models / "fischer-2.tck").rename(self.models / "=a|$_$.tck")
        self.bench(0, "--compare", "threads", "--threads", "1,2", plots=True)
        self.assertEqual(self.column("model")[0], "'=a|$_$")
        self.assertIn(r"| =a\|\$\_\$ |", (self.output / "results.md").read_text())

    def test_namesakes_in_different_folders_stay_apart(self) -> None:
        generate([("fischer", 2)], self.folder / "other")
        self.assertEqual([model.name for model in load([self.folder])],
                         ["models/fischer-2", "other/fischer-2"])


class Figures(unittest.TestCase):
    def test_each_figure_has_its_own_median(self) -> None:
        summary = summarize([Outcome(wall_seconds=seconds, peak_bytes=peak)
                             for seconds, peak in [(9.0, 20), (1.0, 70), (2.0, 10)]])
        self.assertEqual((summary.wall_seconds, summary.peak_bytes), (2.0, 20))

    def test_the_mean_is_geometric_and_skips_timeouts_and_rows_left_out(self) -> None:
        def heat(seconds: int, status: str = "ok", in_means: bool = True) -> Heat:
            outcomes = {"peer": Outcome(status, wall_seconds=seconds, peak_bytes=6),
                        "foliot": Outcome(wall_seconds=1, peak_bytes=2)}
            rows = [Row(name, 1, "", 1, "", "", outcome) for name, outcome in outcomes.items()]
            return Heat("tchecker", str(seconds), "", in_means, rows)

        heats = [heat(2), heat(8), heat(100, "timeout"), heat(1000, in_means=False)]
        mean = mean_ratio(ratios_by_entrant(heats)["foliot"].values())
        assert mean
        self.assertAlmostEqual(mean.time, 4)
        self.assertAlmostEqual(mean.memory, 3)
