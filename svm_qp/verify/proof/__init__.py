"""Proofs of optimality, in rational or interval arithmetic."""
