"""Import an optional dependency, or say how to install it."""

from importlib import import_module
from types import ModuleType

from .errors import SVMError


class MissingExtraError(SVMError, ImportError):
    """A feature needs an extra that is not installed."""


def require(module: str, extra: str, feature: str) -> ModuleType:
    """Return ``module``, which ``feature`` needs and the extra named ``extra`` installs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f'{feature} needs {module}. In the svm_qp folder, run: pip install ".[{extra}]". '
            f'Without one, run: pip install "svm-qp[{extra}] @ URL", with the URL of its wheel '
            "(file:...) or repository (git+...)"
        ) from error
