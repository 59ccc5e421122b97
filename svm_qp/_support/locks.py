"""Locks that more than one layer needs."""

import threading

PARSER_LOCK = threading.RLock()
"""Hold it around `ast.parse`. Early releases of Python 3.11 count the tree's depth in one place
for all threads, and raise SystemError if two of them parse at once (CPython's gh-106905)."""
