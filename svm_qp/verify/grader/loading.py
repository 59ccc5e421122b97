"""Load a solver from a module or a notebook file. Only the child runs its code."""

import os
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from . import notebook

PACKAGE = "__solver__"
"""Stands for the solver's top folder, whose own name may be taken, or be no name at all."""


def from_file(path: str, name: str, submission: Path | None) -> Any:
    """What the file calls ``name``, or None. A notebook or a student's folder runs where it is.

    In a folder that it shares with other people's files, theirs must not hide a library.
    """
    file = Path(path).absolute()
    is_shared = submission is not None and submission.is_file()
    top = next((p for p in file.parents if not (p / "__init__.py").is_file()), file.parent)
    if submission:
        top = file.parent if is_shared else submission.absolute()
    sys.argv[:] = [path]
    sys.path[:] = [*map(os.path.abspath, sys.path), str(top)]
    if not is_shared:
        sys.path.insert(0, str(file.parent))
    if notebook.is_notebook(file) or (submission and not is_shared):
        os.chdir(file.parent)
    module = notebook.run(file, name) if notebook.is_notebook(file) else _module(file, name, top)
    return getattr(module, name, None)


def _module(file: Path, name: str, top: Path) -> ModuleType:
    """It runs under its own name, and its relative imports may reach up to the ``top`` folder."""
    sys.modules.setdefault(PACKAGE, ModuleType(PACKAGE)).__path__ = [str(top)]
    loader = SourceFileLoader(file.stem, str(file))
    spec = spec_from_loader(".".join([PACKAGE, *file.parent.relative_to(top).parts, "_"]), loader)
    assert spec is not None
    module = module_from_spec(spec)
    module.__name__ = file.stem
    if file.stem == file.parent.name:  # svm/svm.py takes its package's name, so it must serve as it
        module.__path__ = [str(file.parent)]
    sys.modules.setdefault(file.stem, module)
    try:
        loader.exec_module(module)
    except SystemExit:  # the end of a script that has no __main__ guard
        if not hasattr(module, name):
            raise
    return module
