"""Worked solutions of small problems, in exact fractions."""
