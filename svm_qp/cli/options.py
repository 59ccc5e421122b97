"""The options that several commands share. A dataclass of options is one parameter of a command."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InvalidInputError
from .parsing import exact

if TYPE_CHECKING:
    from .._support.arrays import Array
    from ..data.dataset import Dataset
    from ..data.options import Kind
    from ..kernels.base import Kernel
    from ..problems import Problem

KERNEL_OPTIONS = {
    "linear": (),
    "polynomial": ("degree", "gamma", "coef0"),
    "gaussian": ("gamma", "sigma"),
    "precomputed": (),
    "subsequence": ("length", "decay"),
    "spectrum": ("length",),
}
KERNEL_ALIASES = {"poly": "polynomial", "rbf": "gaussian"}
DEFAULT_FORM = "soft"


def _in(panel: str, help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, show_default=False, **settings)


_EXACT: dict[str, Any] = {"parser": exact, "metavar": "NUMBER"}


@dataclass(frozen=True)
class ProblemOptions:
    """Which problem to solve. None means that the option was not given."""

    form: Annotated[
        str | None, _in("Problem", "hard, soft or nu. Default: soft.", metavar="NAME")
    ] = None
    C: Annotated[
        float | None,
        _in("Problem", "The price of slack, such as 10 or 1/3. Default: 1.", "-C", "--C", **_EXACT),
    ] = None
    nu: Annotated[float | None, _in("Problem", "Implies --form nu. Default: 0.5.", **_EXACT)] = None
    kernel: Annotated[
        str | None,
        _in("Problem", f"{', '.join(KERNEL_OPTIONS)}. Default: linear.", metavar="NAME"),
    ] = None
    gamma: Annotated[
        float | None, _in("Problem", "Default: 1/features for gaussian, 1 for polynomial.")
    ] = None
    sigma: Annotated[float | None, _in("Problem", "In place of gamma = 1/(2 sigma^2).")] = None
    degree: Annotated[int | None, _in("Problem", "Of the polynomial. Default: 2.")] = None
    coef0: Annotated[float | None, _in("Problem", "Of the polynomial. Default: 1.")] = None
    length: Annotated[int | None, _in("Problem", "Of a string kernel's pieces. Default: 3.")] = None
    decay: Annotated[float | None, _in("Problem", "Of the subsequence kernel. Default: 0.5.")] = (
        None
    )
    normalize: Annotated[
        bool, _in("Problem", "Scale the kernel so that K(x, x) = 1.", "--normalize")
    ] = False

    def __post_init__(self) -> None:
        """Refuse an option that would have no effect."""
        for flag, name, table in (
            ("form", self.form_name, _form_options()),
            ("kernel", self.kernel_name, KERNEL_OPTIONS),
        ):
            if name not in table:
                raise InvalidInputError(f"--{flag} must be one of {', '.join(table)}, not {name!r}")
            for option in self.given:
                homes = [key for key, options in table.items() if option in options]
                if homes and name not in homes:
                    raise InvalidInputError(
                        f"{'-C' if option == 'C' else f'--{option}'} has no effect with --{flag} "
                        f"{name}; it belongs to --{flag} {' or '.join(homes)}"
                    )

    @property
    def given(self) -> dict[str, Any]:
        """The options that were given, in JSON's types."""
        given = {k: v for k, v in vars(self).items() if v is not None and v is not False}
        return {k: float(v) if isinstance(v, Fraction) else v for k, v in given.items()}

    @property
    def form_name(self) -> str:
        """The form that was named, else the last whose parameter was given, else the default."""
        implied = [form for form, own in _form_options().items() if self.given.keys() & own]
        return self.form or (implied[-1] if implied else DEFAULT_FORM)

    @property
    def kernel_name(self) -> str:
        """The kernel's own name, whichever alias was given."""
        name = (self.kernel or "linear").lower()
        return KERNEL_ALIASES.get(name, name)

    @property
    def kind(self) -> "Kind":
        """What the kernel takes as data."""
        if "length" in KERNEL_OPTIONS[self.kernel_name]:
            return "strings"
        return "gram" if self.kernel_name == "precomputed" else "vectors"

    def build_kernel(self, dataset: "Dataset") -> "Kernel":
        """The kernel. A Gaussian takes its default gamma from the data."""
        import svm_qp as sq

        name = self.kernel_name
        settings = {k: v for k, v in self.given.items() if k in KERNEL_OPTIONS[name]}
        if name == "gaussian" and not settings:
            settings = {"gamma": 1 / dataset.width}
        kernel = getattr(sq, name.capitalize())(**settings)
        return kernel.normalized() if self.normalize else kernel

    def build(self, dataset: "Dataset", weights: "Array | None" = None) -> "Problem":
        """The problem on these data."""
        from ..problems import FORMS

        form = FORMS[self.form_name]
        settings = {k: getattr(self, k) for k in self.given if k == form.parameter_name}
        kernel = self.build_kernel(dataset)
        return form(dataset.X, dataset.y, kernel=kernel, sample_weight=weights, **settings)


def _form_options() -> dict[str, tuple[str, ...]]:
    from ..problems import FORMS

    return {name: (f.parameter_name,) if f.parameter_name else () for name, f in FORMS.items()}


Method = Annotated[
    str | None,
    _in(
        "Solver", "fast (default), second-order, max-violation, textbook or platt.", metavar="NAME"
    ),
]
Tol = Annotated[
    float | None,
    _in("Solver", "In units of the margin. Default: SMO aims for 1e-8, the judge demands 1e-6."),
]
MaxIter = Annotated[int | None, _in("Solver", "The most pair steps that SMO may take.")]
TimeLimit = Annotated[float | None, _in("Solver", "Seconds for each solver, or inf.")]
MaxRows = Annotated[
    int | None, _in("Solver", "The most rows that OSQP is given. Default: 2,500 for a kernel.")
]
Json = Annotated[bool, _in("Output", "Write only JSON to standard output.", "--json")]
Plot = Annotated[
    Path | None, _in("Output", "Save the margin plot: .png, .svg or .pdf.", metavar="FILE")
]
Out = Annotated[Path | None, _in("Output", "Save the answer as JSON.", metavar="FILE")]
Prove = Annotated[bool, _in("Output", "Prove optimality in exact arithmetic.", "--prove")]
