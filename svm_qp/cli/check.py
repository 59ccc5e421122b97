"""`svm-qp check`."""

from collections.abc import Mapping
from dataclasses import replace
from math import isclose
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InvalidInputError
from ..tolerances import CHECK_TOL
from .compare import Whole
from .options import MaxRows, ProblemOptions, TimeLimit
from .output import Output
from .source import Source

if TYPE_CHECKING:
    from ..data.dataset import Dataset
    from ..solution.answer import Answer
    from ..verify.libsvm.file import ModelFile
    from .class_weights import ClassWeights


def check(
    source: Source,
    options: ProblemOptions,
    output: Output,
    answer: Annotated[
        Path | None,
        typer.Argument(help="JSON, one alpha a line, or a LIBSVM model file.", show_default=False),
    ] = None,
    b: Annotated[
        float | None, typer.Option("--b", help="The answer's b. Default: the one alpha implies.")
    ] = None,
    rho: Annotated[float | None, typer.Option(help="For nu, the answer's rho.")] = None,
    tol: Annotated[
        float | None,
        typer.Option(help="In units of the margin. Default: 1e-6, or 1e-3 for a LIBSVM model."),
    ] = None,
    class_weight: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LABEL=WEIGHT",
            help="A factor on one class's C, as LIBSVM's -w is. It may be repeated.",
            show_default=False,
        ),
    ] = None,
    time_limit: TimeLimit = None,
    max_rows: MaxRows = None,
    whole: Whole = False,
) -> None:
    """Judge an answer from any program, beside the reference where its size allows."""
    from ..verify.comparison import beside_reference
    from . import class_weights
    from .answer_file import record
    from .progress import showing_progress
    from .saved_answer import SavedAnswer, read_answer

    if answer is None:
        raise InvalidInputError("check needs the data and an answer: svm-qp check DATA ANSWER")
    output.prepare(source.data, source.label, answer)
    saved, notes, weighting = read_answer(answer), [], class_weights.parse(class_weight or [])
    if isinstance(saved, SavedAnswer):
        if saved.options and not options.given:
            source, options = _as_recorded(source, saved.options, answer)
            if not class_weight:
                weighting = class_weights.from_option(saved.options.get("class_weight", {}), answer)
            notes.append(f"The problem is built with the options recorded in {answer}.")
        saved = replace(saved, b=saved.b if b is None else b, rho=saved.rho if rho is None else rho)
        if saved.b is None:
            notes.append("No b was given (--b), so the one that alpha implies is judged.")
        dataset = source.load(options.kind)
        weights = weighting.by_row(dataset, options.form_name)
        theirs = saved.on(options.build(dataset, weights), CHECK_TOL if tol is None else tol)
        if saved.b is None and saved.rho is not None and not theirs.problem.has_rho:
            notes.append("Its rho is not judged: only nu has one here. LIBSVM's rho is -b.")
    elif b is not None or rho is not None:
        raise InvalidInputError(f"{answer} holds its own b, so leave out --b and --rho")
    else:
        dataset, options, theirs = _from_model(source, options, weighting, saved, tol)

    with showing_progress(theirs.tol) as callback:
        result = beside_reference(
            theirs, max_rows=max_rows, whole=whole, time_limit=time_limit, callback=callback
        )
        chosen = options.given | {"standardize": source.standardize}
        written = record(dataset, chosen | class_weights.as_option(theirs.problem), result)
    output.finish(dataset, theirs, result.reports["smo"].ok, [*notes, result], written)


def _as_recorded(
    source: Source, options: Mapping[str, Any], path: Path
) -> tuple[Source, ProblemOptions]:
    options = {key: value for key, value in options.items() if key != "class_weight"}
    standardize = options.pop("standardize", False) is True or source.standardize
    try:
        return replace(source, standardize=standardize), ProblemOptions(**options)
    except (TypeError, AttributeError) as error:
        raise InvalidInputError(f"{path} records options that are not valid: {options}") from error


def _from_model(
    source: Source,
    options: ProblemOptions,
    weighting: "ClassWeights",
    model: "ModelFile",
    tol: float | None,
) -> tuple["Dataset", ProblemOptions, "Answer"]:
    """The form and the kernel come from the file. An option may repeat them, but not differ."""
    from ..verify.libsvm.answer import model_answer

    own: dict[str, Any] = {
        "form": model.form,
        "kernel": type(model.kernel).__name__.lower(),
        **vars(model.kernel),
    }
    name = "nu" if model.form == "nu" else "C"
    given = options.given | ({"kernel": options.kernel_name} if options.kernel else {})
    for key, value in given.items():
        same = isinstance(value, float) and key in own and isclose(value, own[key], rel_tol=1e-5)
        if not (same or key == name or value == own.get(key)):
            held = ", ".join(f"{key} {value}" for key, value in own.items())
            raise InvalidInputError(f"the model has {held}; of the options give at most its {name}")
    dataset = source.load(ProblemOptions(**own).kind)
    base = dataset.recipe.layout.index_base if dataset.recipe else 1
    weights = weighting.by_row(dataset, model.form)
    theirs = model_answer(model, dataset.X, dataset.y, options.given.get(name), tol, base, weights)
    own[name] = theirs.problem.parameter
    return dataset, ProblemOptions(**own), theirs
