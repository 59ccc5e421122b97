"""Verification: comparison, uniqueness, proofs and the grader."""
