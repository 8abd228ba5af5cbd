"""The measurement of one process."""

import sys
import unittest

from harness.process import execute

MIB = 2**20


class Process(unittest.TestCase):
    def test_a_small_program_does_not_inherit_the_size_of_the_harness(self) -> None:
        ballast = b"x" * (100 * MIB)
        self.assertLess(execute(["true"], 60).peak_bytes, len(ballast) / 20)

    def test_the_peak_is_that_of_the_program(self) -> None:
        peak = execute([sys.executable, "-c", f"b'x' * {100 * MIB}"], 60).peak_bytes
        self.assertTrue(100 * MIB < peak < 140 * MIB, peak)

    def test_arguments_streams_and_status_pass_unchanged(self) -> None:
        execution = execute(["sh", "-c", 'printf %s "$0"; echo no >&2; exit 7', "a '$b' *"], 60)
        self.assertEqual((execution.output, execution.errors, execution.status),
                         ("a '$b' *", "no\n", 7))

    def test_the_time_limit_ends_the_program(self) -> None:
        self.assertIsNone(execute(["sleep", "3600"], 0.05).status)
