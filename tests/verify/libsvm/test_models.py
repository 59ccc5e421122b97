"""The files were written by svm-train 3.24 and R's e1071, from generated points with copies.

rbf: -c 2. linear: -t 0 -c 0.5. poly-nu: -s 1 -n 0.625 -t 1 -d 2 -r 1. weighted: -c 0.5 -w7 3.
rough: -c 2 -e 0.7. three: -c 2. gram: -t 4 -c 0.25. scaled: after svm-scale. part: on 14 rows.
heavy: -c 0.5 -w7 1000 -g 5. By 3.37, thin-nu: -s 1 -n 0.7 -g 0.002. free-nu: -s 1 -n 0.1 -g 5.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn import svm

import svm_qp as sq

FILES = Path(__file__).parent / "files"


@pytest.fixture
def check(run, tmp_path):
    def check(data, answer, *options):
        if "\n" in answer or answer.startswith(("{", "[")):
            (tmp_path / "answer").write_text(answer)
            answer = tmp_path / "answer"
        data = FILES / data if (FILES / data).exists() else data
        status, out, errors = run("check", data, FILES / answer, *options)
        return status, " ".join((out + errors).split())

    return check


@pytest.mark.parametrize(
    ("data", "model", "options", "words"),
    [
        ("two", "rbf", [], "C = 2 is read off"),
        ("two", "rbf", ["-C", 2, "--kernel", "rbf"], "labels 2 and 7"),
        ("two", "linear", [], "C = 0.5 is read off"),
        ("two", "poly-nu", [], "nu = 0.625 is read off"),
        ("two", "poly-nu", ["--nu", 0.625], "Polynomial(degree=2"),
        ("two", "weighted", [], "bounds 0.5, 1.5"),
        ("two", "weighted", ["-C", 1.5], "bounds 0.5, 1.5"),
        ("two", "heavy", ["-C", 500], "may be larger still"),
        ("two", "heavy", [], "C = 0.5 is read off"),
        ("two", "heavy", [], "may be larger still"),
        ("gram", "gram", [], "C = 0.25"),
        ("two.csv", "e1071", [], "labels 1 and 2 are the classes no and yes"),
        *(("three", "three", ["--classes", pair], "C = 2") for pair in ("2,7", "2,4", "4,7")),
    ],
)
def test_libsvms_own_models_hold(check, data, model, options, words):
    status, text = check(data, f"{model}.model", *options)
    assert status == 0 and words in text and "optimal to 0.001" in text


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        ("rough", [], "not optimal to 0.001"),
        ("rbf", ["--tol", 1e-9], "would pass at"),
        ("rbf", ["-C", 3], "the coefficients suggest 2"),
        ("poly-nu", ["--nu", 0.5], "the coefficients suggest 0.625"),
        ("thin-nu", ["--nu", 0.701], "not optimal to 0.001"),
        ("part", [], "fitted to a part"),
    ],
)
def test_wrong_models_fail(check, model, options, words):
    status, text = check("two", f"{model}.model", *options)
    assert status == 1 and words in text


def test_a_thin_margin_widens_the_tolerance_for_the_models_own_nu(check):
    status, text = check("two", "thin-nu.model", "--nu", 0.7)
    assert status == 0 and "optimal to 0.021" in text


def test_a_nu_that_no_coefficient_shows_is_asked_for(check):
    text = check("three", "free-nu.model", "--classes", "2,4")[1]
    assert "the greatest that the coefficients allow" in text and "model's own nu" in text
    assert check("three", "free-nu.model", "--classes", "2,4", "--nu", 0.1)[0] == 0


def test_a_rho_that_is_not_judged_is_named(check):
    assert "rho is not judged" in check("five_points", '{"alpha": [0, 0, 0, 0, 0], "rho": 7}')[1]


def far_apart(folder, form):
    """Five points whose K is the identity, and their model, in which every alpha is free."""
    (data := folder / "far").write_text("".join(f"{int(k < 2)} 1:{k + 1}\n" for k in range(5)))
    head = f"svm_type {form}\nkernel_type rbf\ngamma 99\nnr_class 2\nrho 0.2\nlabel 1 0\nnr_sv 2 3"
    vectors = "".join(f"{1.2 if k < 2 else -0.8} 1:{k + 1}\n" for k in range(5))
    return data, f"{head}\nSV\n{vectors}"


@pytest.mark.parametrize(("form", "option"), [("c_svc", ("-C", 10)), ("nu_svc", ("--nu", 0.1))])
def test_free_alphas_that_tie_are_not_taken_for_bounds(check, form, option, tmp_path):
    assert check(*far_apart(tmp_path, form), *option)[0] == 0


@pytest.mark.parametrize(
    ("model", "options", "expected", "words"),
    [
        ("weighted", ["7=3"], 0, "C = 0.5 is read off"),
        ("weighted", ["2=1/3", "-C", 1.5], 0, "optimal to 0.001"),
        ("weighted", ["+7=6", "--class-weight", "2=2", "-C", 0.25], 0, "optimal to 0.001"),
        ("weighted", ["7=3.01"], 1, "not optimal"),
        ("weighted", ["2=3"], 1, "not optimal"),
        ("weighted", ["7=3", "-C", 0.51], 1, "suggest 0.5"),
        ("rbf", ["7=1.01"], 1, "not optimal"),
        ("weighted", ["1=3"], 2, "the classes are 2, 7"),
        ("weighted", ["7=0"], 2, "must be positive"),
        ("weighted", ["7=1e308"], 2, "gives the class 7 must be between 1e-100 and 1e+100"),
        ("weighted", ["7=1e-320"], 2, "gives the class 7 must be between 1e-100 and 1e+100"),
        ("weighted", ["7=3", "--class-weight", "7=3"], 2, "names the class 7 twice"),
        ("weighted", ["7=5", "--class-weight", "7.0=3"], 2, "names the class 7 twice"),
        ("weighted", ["7=x"], 2, "not a number"),
        ("weighted", ["3"], 2, "LABEL=WEIGHT"),
        ("poly-nu", ["7=3"], 2, "multiplies C"),
    ],
)
def test_class_weights_may_be_given(check, model, options, expected, words):
    status, text = check("two", f"{model}.model", "--class-weight", *options)
    assert status == expected and words in text


def test_a_weight_that_no_two_coefficients_show_is_asked_for(check, tmp_path):
    """f(x) = x. The row at 0 alone is at its bound, 0.4, and the other class's alpha is 0.7."""
    (data := tmp_path / "line").write_text("1 1:1\n1 1:0\n0 1:-1\n")
    model = "svm_type c_svc\nkernel_type linear\nnr_class 2\nrho 0\nlabel 1 0\nnr_sv 2 1\nSV\n"
    model += "0.3 1:1\n0.4 1:0\n-0.7 1:-1\n"
    status, text = check(data, model, "-C", 0.4)
    assert status == 1 and "bounds 0.7, 0.4" in text and "give them with --class-weight" in text
    assert check(data, model, "-C", 0.4, "--class-weight", "0=2")[0] == 0
    assert "--class-weight" not in check("two", "rough.model")[1]


@pytest.mark.parametrize("C", [0.5, 1])
def test_too_small_a_C_is_not_put_down_to_class_weights(check, tmp_path, C):
    status, text = check(*far_apart(tmp_path, "c_svc"), "-C", C)
    assert status == 1 and "optimal at C = 1.2," in text and "weight" not in text


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        ('{"1": 1e308}', "must be between"),
        (f'{{"1": {10**400}}}', "must be a finite number"),
        ('{"1": "x"}', "must be a finite number"),
        ('{"1": -2}', "must be positive"),
        ('{"9": 2}', "the classes are -1, 1"),
        ('{"1": 2, "1.0": 3}', "twice"),
        ('"balanced"', "weights by label"),
    ],
    ids=["huge", "past float64", "text", "negative", "unknown", "twice", "no mapping"],
)
def test_a_bad_saved_weight_is_named_with_its_file(check, tmp_path, weights, words):
    saved = f'{{"alpha": [0, 0, 0, 0, 0], "options": {{"class_weight": {weights}}}}}'
    status, text = check("five_points", saved)
    assert status == 2 and words in text and f"class_weight in {tmp_path / 'answer'}" in text


@pytest.mark.parametrize("digits", [400, 5000])
@pytest.mark.parametrize("entry", ['"b": N', '"options": {"C": N}', '"options": {"nu": N}'])
def test_an_integer_past_float64_is_bad_input(check, entry, digits):
    saved = f'{{"alpha": [0, 0, 0, 0, 0], {entry.replace("N", "9" * digits)}}}'
    status, text = check("five_points", saved)
    assert status == 2 and "finite" in text


def test_a_saved_verdict_keeps_the_class_weights(check, run):
    saved = run("check", FILES / "two", FILES / "weighted.model", "--json")[1]
    assert json.loads(saved)["options"]["class_weight"] == {"7": 3}
    assert check("two", saved, "--tol", 1e-3)[0] == 0
    assert check("two", saved, "--tol", 1e-3, "--class-weight", "7=2")[0] == 1


def test_class_weights_do_not_excuse_any_C(check):
    status, text = check("two", "weighted.model", "-C", 0.51)
    assert status == 2 and "bounds 0.5, 1.5" in text


@pytest.mark.parametrize("pair", ["0,1", "0,2", "1,2"])
def test_rs_numbers_for_the_classes_may_be_other_classes_names(check, pair, tmp_path):
    rows = (FILES / "three").read_text().splitlines()
    (data := tmp_path / "data").write_text("".join(f"{'247'.index(r[0])}{r[1:]}\n" for r in rows))
    model = (FILES / "three.model").read_text().replace("label 7 2 4", "label 3 1 2")
    assert check(data, model, "--classes", pair)[0] == 0


def test_a_nu_model_with_every_sign_reversed_says_why(check):
    head, vectors = (FILES / "poly-nu.model").read_text().split("\nSV\n")
    negated = "".join(f"-{line}".replace("--", "") for line in vectors.splitlines(True))
    status, text = check("two", f"{head}\nSV\n{negated}")
    assert status == 2 and "nu is too small" in text


def test_a_model_whose_rho_is_a_little_off_fails(check):
    lines = (FILES / "rbf.model").read_text().splitlines()
    lines = [f"rho {float(x[4:]) + 0.004}" if x.startswith("rho") else x for x in lines]
    assert check("two", "\n".join(lines))[0] == 1


@pytest.mark.parametrize(
    ("data", "model", "words"),
    [
        ("two", "scaled", "as svm-scale does"),
        ("two.csv", "e1071-scaled", "scale = FALSE"),
        ("five_points", "rbf", "it has 3 features, and they have 2"),
        ("heart", "rbf", "not among the rows"),
    ],
)
def test_a_model_of_other_data_is_named(check, data, model, words, tmp_path):
    if data == "heart":
        (data := tmp_path / "other").write_text("2 1:1 3:1\n7 2:1\n")
    status, text = check(data, f"{model}.model")
    assert status == 2 and "not of these data" in text and words in text


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("label 7 2", "label 2 7", "with other labels"),
        ("c_svc", "epsilon_svr", "only c_svc and nu_svc"),
        ("kernel_type rbf", "kernel_type sigmoid", "not positive semidefinite"),
        ("svm_type c_svc", "solver_type L2R_LR", "LIBLINEAR"),
        ("gamma", "gama", "gamma"),
        ("SV\n", "SV\n1 1:1\n", "follow"),
        ("SV\n", "", "cut short"),
        (" 2:", " x:", "not a valid LIBSVM model"),
    ],
)
def test_a_model_that_cannot_be_judged_says_why(check, old, new, words):
    status, text = check("two", (FILES / "rbf.model").read_text().replace(old, new))
    assert status == 2 and words in text


def test_a_model_saved_on_windows_holds(check):
    assert check("two", (FILES / "rbf.model").read_text().replace("\n", "\r\n"))[0] == 0


def test_options_may_not_contradict_the_model(check):
    assert check("two", "rbf.model", "--kernel", "linear")[0] == 2
    assert check("two", "rbf.model", "--b", 1)[0] == 2


def test_rs_json_counts_from_1_and_makes_the_first_label_positive(check):
    options = "--kernel", "rbf", "-C", 2, "--tol", 1e-3
    status, text = check("two.csv", "e1071.json", *options)
    assert status == 0 and "count from 1" in text
    saved = json.loads((FILES / "e1071.json").read_text())
    assert check("two.csv", json.dumps(saved | {"b": [-saved["b"][0]]}), *options)[0] == 1


@pytest.mark.parametrize(("model", "form"), [(svm.SVC, "soft"), (svm.NuSVC, "nu")])
def test_scikit_learns_attributes_are_an_answer(check, model, form):
    data = sq.load(FILES / "two.csv")
    fitted = model(kernel="rbf", gamma=1 / 3, tol=1e-7).fit(data.X, data.y)
    saved = {name: getattr(fitted, name) for name in ("support_", "dual_coef_", "intercept_")}
    for factor, expected in (1, 0), (1.01, 1):
        text = json.dumps(
            saved | {"dual_coef_": fitted.dual_coef_ * factor}, default=np.ndarray.tolist
        )
        assert (
            check("two.csv", text, "--kernel", "rbf", "--form", form, "--tol", 1e-4)[0] == expected
        )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"alpha": ["5/9", 0, "8/9", "4/9", 1], "b": "-1"}', 0),
        ('{"format": [1], "alpha": [[5/9], [0], [8/9], [4/9], [1]], "b": [-1]}', 0),
        ("5/9\n0\n8/9\n4/9\n1\n", 0),
        ('{"support": [0, 2, 3, 4], "dual_coef": [5/9, 8/9, -4/9, -1], "b": -1}', 0),
        ('{"support": [0, 2, 3, 4], "dual_coef": [5/9, 8/9, 4/9, 1], "b": -1}', 2),
        ('{"support": [0, 2, 3, 4], "dual_coef": [5/9, 8/9, -4/9, 1], "b": -1}', 1),
        ('{"alpha": ["4/9", 0, "1", "4/9", 1], "b": -1}', 1),
        ('{"alpha": ["5/0", 0, 0, 0, 1]}', 2),
        ('{"support": [0, 0], "dual_coef": [1, -1]}', 2),
        ('{"support": [0, 9], "dual_coef": [1, -1]}', 2),
        ('{"support": [0, 3], "dual_coef": [1]}', 2),
        ('{"support": [0, 3], "dual_coef": [1, -1], "rho": 1}', 2),
        ('{"support": [], "dual_coef": [], "b": 0}', 1),
    ],
)
def test_fractions_boxed_scalars_and_support_lists(check, text, expected):
    assert check("five_points", text)[0] == expected


def test_a_plot_does_not_replace_the_file_of_labels(check, tmp_path):
    (points := tmp_path / "X.txt").write_text("3 3\n4 3\n1 1\n")
    (labels := tmp_path / "y.svg").write_text("1\n1\n-1\n")
    status, text = check(points, "[0.25, 0, 0.25]", "--label", labels, "--plot", labels)
    assert status == 2 and "is an input" in text and labels.read_text() == "1\n1\n-1\n"
