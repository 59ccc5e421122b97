"""Import the modules that a notebook's ``%%writefile`` cells would save. No file is written."""

import __future__

import linecache
import os
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

_WRITES = re.compile(r"""\s*%%(?:write)?file +(?:(?:-a|--append) +)?['"]?(\S*\w)\.py\b""")
_APPENDS = re.compile(r"\s*%%.* (-a|--append)(?!\S)")
_INDENTED = re.compile(r"([ \t]*(#.*)?\n)*[ \t]+[^\s#]")
_HOSTED = re.compile(r"^/(content|kaggle/working)/")
"""The notebook's own folder on Colab and Kaggle."""

Cells = list[tuple[str, str]]
"""Each one's name and text."""


def make_importable(cells: Iterable[tuple[str, str]]) -> None:
    """Let each written module be found where its file would be, unless that file is at hand."""
    files: dict[Path, Cells] = {}
    for cell, text in cells:
        if writes := _WRITES.match(text):
            path = Path(os.path.abspath(_HOSTED.sub("", writes[1])))
            earlier = files.pop(path, [])
            files[path] = [*earlier, (cell, text)] if _APPENDS.match(text) else [(cell, text)]
    if not files:
        return
    whole = {path: found for path, found in files.items() if not _APPENDS.match(found[0][1])}
    sys.meta_path.insert(0, _Finder(whole, is_last_resort=False))
    sys.meta_path.append(_Finder(files, is_last_resort=True))


@dataclass
class _Finder(Loader):
    """As a last resort it looks in any folder, as ``%cd`` is not run, and takes a mere folder."""

    files: dict[Path, Cells]
    is_last_resort: bool

    def find_spec(self, name: str, path: Iterable[str] | None, *_: Any) -> ModuleSpec | None:
        latest_first = reversed(self.files) if self.is_last_resort else ()
        written = [folder for file in latest_first for folder in reversed(file.parents)]
        for folder in path or [os.curdir, *sys.path, *map(str, written)]:
            stem = Path(os.path.abspath(folder), name.rpartition(".")[2])
            for file in stem / "__init__", stem:
                if os.path.isfile(f"{file}.py"):
                    return None
                if file in self.files:
                    return self._spec(name, file)
            if stem in written:
                return self._spec(name, stem / "__init__")
        return None

    def _spec(self, name: str, file: Path) -> ModuleSpec:
        spec = ModuleSpec(name, self, loader_state=self.files.get(file, []))
        if file.name == "__init__":
            spec.submodule_search_locations = [str(file.parent)]
        return spec

    def exec_module(self, module: ModuleType) -> None:
        sources: dict[str, str] = {}
        for cell, text in module.__spec__.loader_state if module.__spec__ else ():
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
