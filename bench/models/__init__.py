"""Families of benchmark models, each printed as TChecker text and as UPPAAL XML."""
