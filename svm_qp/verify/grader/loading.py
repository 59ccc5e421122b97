"""Load a solver from a module or a notebook file. Only the child runs its code."""

import os
import sys
from enum import Enum, auto
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from . import notebook


class Folder(Enum):
    """Whose files lie beside the solver's."""

    USERS = auto()
    STUDENTS = auto()  # one submission's
    SHARED = auto()  # other people's, which must not hide a library


def from_file(path: str, name: str, folder: Folder) -> Any:
    """What the file calls ``name``, or None. A notebook or a student's folder runs where it is."""
    file = Path(path).absolute()
    sys.argv[:] = [path]
    sys.path[:] = [os.path.abspath(entry) for entry in sys.path]
    sys.path.insert(len(sys.path) if folder == Folder.SHARED else 0, str(file.parent))
    if folder == Folder.STUDENTS or notebook.is_notebook(file):
        os.chdir(file.parent)
    if notebook.is_notebook(file):
        return getattr(notebook.run(file, name), name, None)
    return getattr(_module(file, name, folder), name, None)


def _module(file: Path, name: str, folder: Folder) -> ModuleType:
    """It is run under its own name, as a part of the package that its folder may be."""
    top = file.parent
    while (top.parent / "__init__.py").is_file() and top != top.parent:
        top = top.parent
    package: tuple[str, ...] = ()
    if folder == Folder.STUDENTS or (folder == Folder.USERS and (top / "__init__.py").is_file()):
        sys.path.append(str(top.parent))
        package = file.parent.relative_to(top.parent).parts
    loader = SourceFileLoader(file.stem, str(file))
    spec = spec_from_loader(".".join([*package, "solver"]) if package else file.stem, loader)
    assert spec is not None
    module = module_from_spec(spec)
    module.__name__ = file.stem
    sys.modules.setdefault(file.stem, module)
    try:
        loader.exec_module(module)
    except SystemExit:  # the end of a script that has no __main__ guard
        if not hasattr(module, name):
            raise
    return module
