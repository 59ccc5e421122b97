"""Import the modules that a notebook's ``%%writefile`` cells would save. No file is written."""

import __future__

import linecache
import os
import re
import sys
from collections.abc import Iterable
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any

_WRITES = re.compile(r"""\s*%%(?:write)?file +(?:(?:-a|--append) +)?['"]?(\S*\w)\.py\b""")
_APPENDS = re.compile(r"\s*%%.* (-a|--append)(?!\S)")
_INDENTED = re.compile(r"([ \t]*(#.*)?\n)*[ \t]+[^\s#]")

Cells = list[tuple[str, str]]
"""Each one's name and text."""


def make_importable(cells: Iterable[tuple[str, str]]) -> None:
    """A cell that writes a module stands in for it, unless its file is at hand.

    A mere folder, or cells that only append, count where nothing else has that name.
    """
    files: dict[PurePosixPath, Cells] = {}
    for cell, text in cells:
        if (writes := _WRITES.match(text)) and not os.path.isfile(f"{writes[1]}.py"):
            path = PurePosixPath(writes[1])
            files[path] = [*(files.get(path, []) if _APPENDS.match(text) else []), (cell, text)]
    whole, others, packages = dict[str, Cells](), dict[str, Cells](), set[str]()
    for path in sorted(files, key=lambda path: (path.name == "__init__", -len(path.parts))):
        for name in _names(path.parent if path.name == "__init__" else path):
            stem = name.replace(".", os.sep)
            if not any(map(os.path.isfile, (f"{stem}.py", f"{stem}/__init__.py"))):
                (others if _APPENDS.match(files[path][0][1]) else whole)[name] = files[path]
        packages |= {name for folder in path.parents for name in _names(folder)}
    sys.meta_path.insert(0, _Finder(whole, packages))
    sys.meta_path.append(_Finder({name: [] for name in packages} | others, packages))


def _names(path: PurePosixPath) -> list[str]:
    """What it may be imported as, since any folder above it may be on ``sys.path``."""
    return [".".join(path.parts[k:]) for k in range(len(path.parts))]


class _Finder(Loader):
    def __init__(self, modules: dict[str, Cells], packages: set[str]) -> None:
        self._modules, self._packages = modules, packages

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        spec = ModuleSpec(name, self)
        if name in self._packages:
            spec.submodule_search_locations = [os.path.abspath(name.replace(".", os.sep))]
        return spec if name in self._modules else None

    def exec_module(self, module: ModuleType) -> None:
        sources: dict[str, str] = {}
        for cell, text in self._modules[module.__name__]:
            body = text.lstrip().partition("\n")[2]
            if sources and _INDENTED.match(body):  # it goes on with a class or a function
                last = [*sources][-1]
                sources[last] = sources[last].removesuffix("\n") + "\n" + body
            else:
                sources[cell] = text.replace("%%", "#", 1)
        flags = 0
        for cell, text in sources.items():
            linecache.cache[cell] = len(text), None, text.splitlines(True), cell
            module.__file__, code = cell, compile(text, cell, "exec", flags)
            flags |= code.co_flags & __future__.annotations.compiler_flag
            exec(code, vars(module))
