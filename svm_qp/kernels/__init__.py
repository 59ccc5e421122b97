"""Kernels, evaluated by plain NumPy and SciPy."""
