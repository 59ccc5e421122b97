"""Data sets: tables, LIBSVM files and the built-in ones."""
