"""List a student's files, and order what they define by what their names say."""

import re
from enum import IntEnum, auto
from pathlib import Path
from typing import NamedTuple

from .calling import Attributes
from .definitions import Kind, definitions, words_in
from .runners import SUFFIXES

NOT_WORK = "__pycache__", "__MACOSX", "site-packages"


class Role(IntEnum):
    """What a file's path says that it is."""

    WORK = auto()
    DOUBTFUL = auto()  # but a template may have been filled in, and a copy carried on
    ASIDE = auto()


TEST_WORDS = {"test", "tests"}
DOUBTFUL_WORDS = {"template", "starter", "skeleton", "copy", "draft", "scratch", *TEST_WORDS}
ASIDE_WORDS = {"old", "backup", "bak", "reference", "ref", "baseline", "instructor", "autograder"}
LAST_WORDS = {"final", "fixed"}


class Candidate(NamedTuple):
    """A name in a file. It is empty if the file shows none."""

    file: Path
    name: str
    kind: Kind
    role: Role

    @property
    def tier(self) -> tuple[Kind, Role]:
        """Lower for what is likelier to be the work. A function and a class are as likely."""
        return max(self.kind, Kind.CLASS), self.role

    def within(self, path: Path) -> str:
        """Its file and name, from the submission's own name on."""
        return f"{self.file.relative_to(path.parent)}:{self.name or 'solve'}"


def is_visible(name: str) -> bool:
    """It is neither hidden nor a folder that a tool made."""
    return not name.startswith(".") and name not in NOT_WORK


def source_files(path: Path) -> list[Path]:
    """A submission's modules and notebooks."""
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [
        file
        for file in found
        if file.suffix.lower() in SUFFIXES and file.is_file()
        if all(map(is_visible, file.relative_to(path).parts))
    ]


def candidates(path: Path, files: list[Path], name: str, names: Attributes) -> list[Candidate]:
    """What may be the solver, likeliest first.

    A word of every path, or of the student's name, marks no file. Nor does Colab's "Copy of".
    """
    words = {file: words_in(str(file.relative_to(path)).replace("Copy of ", "")) for file in files}
    common, found = set.intersection(*words.values()) | words_in(path.name), []
    for file in files:
        role = _role(words[file] - common, file)
        for key, kind, source in definitions(file, name, names):
            is_aside = (words_in(f"{key} {source}") - common - words_in(name)) & ASIDE_WORDS
            found.append(Candidate(file, key, kind, Role.ASIDE if is_aside else role))
    found.sort(key=lambda c: (c.tier, c.kind, len(c.file.parts), *_version(c.file.stem)))
    likeliest: dict[tuple[Path, str], Candidate] = {}
    for each in found:
        likeliest.setdefault((each.file, each.name), each)
    return [*likeliest.values()]


def _version(stem: str) -> tuple[int, ...]:
    """Lower for a later version: ``smo_final``, ``smo_v2``, ``smo``, and then ``smo_plots``."""
    number = int([1, *re.findall(r"(\d+)\)?$", stem)][-1])
    return -len(words_in(stem) & LAST_WORDS), -number, len(stem)


def _role(words: set[str], file: Path) -> Role:
    source = file.read_bytes() if words & TEST_WORDS else b""
    if words & ASIDE_WORDS or (b"def test" in source and b"assert" in source):
        return Role.ASIDE
    return Role.DOUBTFUL if words & DOUBTFUL_WORDS else Role.WORK
