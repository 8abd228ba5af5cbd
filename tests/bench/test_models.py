"""The generated models: both forms of each have the known states, and are safe."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness.catalogue import generate, load
from models import tchecker
from models.families import FAMILIES, SUITES, suite_members
from models.network import Network

FOLIOT = os.environ["FOLIOT"]

# Discrete states, counted in the zone graphs that TChecker 0.8 prints.
KNOWN = {
    ("csmacd", 4): 104, ("fddi", 4): 24, ("fire-alarm", 4): 24, ("fischer", 4): 220,
    ("job-shop", 3): 286, ("leader-election", 5): 188, ("philosophers", 4): 90,
    ("production-line", 3): 314, ("sliding-window", 2): 2496, ("train-gate", 4): 413,
    ("watchdog-ring", 10): 160,
}


def foliot(*arguments: str | Path) -> str:
    return subprocess.run([FOLIOT, *arguments, "--json"], stdout=subprocess.PIPE, text=True).stdout


class Models(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_every_family_has_a_known_count(self) -> None:
        self.assertEqual({family for family, _ in KNOWN}, set(FAMILIES))

    def test_both_forms_have_the_known_discrete_states(self) -> None:
        for member, count in KNOWN.items():
            for path in generate([member], self.folder):
                with self.subTest(path.name):
                    self.assertEqual(json.loads(foliot("explore", path))["discrete_states"], count)

    def test_both_forms_are_safe(self) -> None:
        for model in load(generate(KNOWN, self.folder)):
            assert model.tchecker and model.uppaal
            with self.subTest(model.name):
                query, = json.loads(foliot("check", model.uppaal))["results"]
                labels, = json.loads(foliot("check", model.tchecker, "-l", model.labels))["results"]
                self.assertEqual((query["verdict"], labels["verdict"]), ("satisfied", "violated"))

    def test_every_member_of_every_suite_is_read(self) -> None:
        members = {member for suite in SUITES for member in suite_members(suite)}
        for path in generate(members, self.folder):
            with self.subTest(path.name):
                self.assertGreater(json.loads(foliot("lint", path))["edges"], 0)

    def test_a_channel_without_a_receiver_is_refused(self) -> None:
        network = Network(forbidden=[])
        process = network.process("P")
        process.location("here")
        process.edge("here", "here", sync="unheard!")
        with self.assertRaisesRegex(ValueError, "unheard"):
            tchecker.render(network, "lonely")
