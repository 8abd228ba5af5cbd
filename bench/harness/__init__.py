"""Runs verifiers side by side, checks that they agree, and reports the figures."""
