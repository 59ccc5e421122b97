"""Import the modules that a notebook's ``%%writefile`` cells would save. No file is written."""

import os
import re
from collections.abc import Iterable
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any

_WRITES = re.compile(r"""\s*%%(?:write)?file +(?:(?:-a|--append) +)?['"]?(\S*\w)\.py\b""")
_APPENDS = re.compile(r"\s*%%.* (-a|--append)(?!\S)")


class Written(Loader):
    """Finds and loads those whose file is absent, from each cell's name and text."""

    def __init__(self, cells: Iterable[tuple[str, str]]) -> None:
        self._cells: dict[str, list[tuple[str, str]]] = {}
        self._packages = set[str]()
        for cell, text in cells:
            if not (writes := _WRITES.match(text)):
                continue
            path = PurePosixPath(writes[1])
            if any(os.path.isfile(f"{each}.py") for each in (path, path.name)):
                continue
            # Its folder may be put on sys.path, or be imported as a package.
            names = {path.name}
            if not path.is_absolute():
                names.add(_dotted(path.parent if path.name == "__init__" else path))
                self._packages |= {*map(_dotted, path.parents[:-1])}
            for name in names:
                earlier = self._cells.get(name, []) if _APPENDS.match(text) else []
                self._cells[name] = [*earlier, (cell, text.replace("%%", "#", 1))]

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        spec, folder = ModuleSpec(name, self), os.path.abspath(name.replace(".", os.sep))
        if name in self._packages:
            spec.submodule_search_locations = [folder]
        is_missing_package = name in self._packages and not os.path.isdir(folder)
        return spec if name in self._cells or is_missing_package else None

    def exec_module(self, module: ModuleType) -> None:
        for cell, text in self._cells.get(module.__name__, ()):
            module.__file__ = cell
            exec(compile(text, cell, "exec"), vars(module))


def _dotted(path: PurePosixPath) -> str:
    return ".".join(path.parts)
