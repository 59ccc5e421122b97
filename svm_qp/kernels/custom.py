"""Accept what a caller passes as a kernel."""

from typing import Any

from ..errors import InvalidInputError
from .base import Kernel
from .vector import Linear


def as_kernel(kernel: Any) -> Kernel:
    """The kernel itself, or the linear one for None."""
    if kernel is None:
        return Linear()
    if not isinstance(kernel, Kernel):
        raise InvalidInputError(f"kernel must be one such as Gaussian(gamma=0.5), not {kernel!r}")
    return kernel
