import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import svm
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_iris, make_blobs
from sklearn.decomposition import NMF, PCA
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder

import svm_qp as sq
from tests.support import blobs

X, Y = blobs(0, 60)
X3, Y3 = make_blobs(45, centers=3, cluster_std=2.5, random_state=0)
Y3 = np.array(["b", "<i>", "a"])[Y3]
WEIGHTS = np.arange(60) % 3


def dot(X, Z):
    return X @ Z.T


@pytest.mark.parametrize(
    "model",
    [
        svm.SVC(),
        svm.SVC(kernel="poly", coef0=1, class_weight={1: 3}),
        svm.NuSVC(nu=0.7, kernel="linear", tol=1e-6),
        sq.SVC(kernel="gaussian"),
        sq.SVC(kernel=dot),
        sq.NuSVC(nu=0.6),
    ],
)
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_a_right_fit_passes(model, weights):
    assert sq.audit(model.fit(X, Y, sample_weight=weights), X, Y, weights, tol=1e-3).agree


@pytest.mark.parametrize("library", [svm, sq])
def test_precomputed_sparse_and_hard_margins(library):
    K = sq.Gaussian()(X)
    assert sq.audit(library.SVC(kernel="precomputed").fit(K, Y, WEIGHTS), K, Y, WEIGHTS).agree
    assert sq.audit(library.SVC(kernel="precomputed").fit(K, Y), K, Y).agree
    assert sq.audit(library.SVC(kernel=dot).fit(X, Y), X, Y).agree
    assert sq.audit(library.SVC().fit(sparse.csr_matrix(X), Y), sparse.csr_array(X), Y).agree
    apart = blobs(0, 30, distance=7)
    result = sq.audit(library.SVC(C=np.inf).fit(*apart), *apart)
    assert result.agree and isinstance(result.problem, sq.HardMargin)


def test_pipelines_and_searches_are_opened():
    table = pd.DataFrame(X * [1, 100] + 5, columns=["a", "b"])
    search = GridSearchCV(make_pipeline(StandardScaler(), svm.SVC()), {"svc__C": [3]}, cv=2)
    result = sq.audit(search.fit(table, Y), table, pd.Series(Y))
    assert result.agree and result.problem.C == 3
    with pytest.raises(sq.InvalidInputError, match="refit"):
        sq.audit(GridSearchCV(svm.SVC(), {}, refit=False).fit(X, Y), X, Y)


@pytest.mark.parametrize("model", [svm.SVC(class_weight={"a": 2}), svm.NuSVC(tol=1e-5), sq.SVC()])
def test_several_classes_get_a_line_for_each_pair(model):
    result = sq.audit(model.fit(X3, Y3), X3, Y3, tol=1e-3)
    assert result.agree and list(result.pairs) == [("<i>", "a"), ("<i>", "b"), ("a", "b")]
    assert "&lt;i&gt;" in result._repr_html_() and pickle.loads(pickle.dumps(result)).agree
    model.intercept_ = model.intercept_ + np.array([0, 0.01, 0])
    result = sq.audit(model, X3, Y3, tol=1e-3)
    assert [r.agree for r in result.pairs.values()] == [True, False, True]
    assert result.outcome == "disagree" and "1 of the 3 pairs" in str(result)


def test_libsvm_is_caught_on_raw_breast_cancer():
    X, y = load_breast_cancer(return_X_y=True)
    result = sq.audit(svm.SVC(kernel="linear").fit(X, y), X, y)
    assert result.outcome == "disagree"
    assert result.solutions["dual"].dual_objective == pytest.approx(48.8757, abs=1e-4)
    assert result.solutions["smo"].dual_objective < 48.8


@pytest.mark.parametrize("model", [svm.SVC(), svm.SVC(kernel=dot), sq.SVC()])
@pytest.mark.parametrize(
    "data",
    [(X * 1.01, Y), (X[::-1], Y[::-1]), (X[:, :1], Y), (X[:20], Y[:20]), (X, -Y), (X, Y + 1)],
    ids=["rescaled", "reordered", "columns", "rows", "swapped", "labels"],
)
def test_the_wrong_data_are_refused(model, data):
    with pytest.raises(sq.InvalidInputError, match="training data"):
        sq.audit(model.fit(X, Y), *data)


def test_forgotten_weights_are_named():
    with pytest.raises(sq.InvalidInputError, match="sample_weight"):
        sq.audit(svm.SVC().fit(X, Y, WEIGHTS + 1), X, Y)
    assert "sample_weight" in str(sq.audit(svm.SVC().fit(X, Y, 1 / (WEIGHTS + 1)), X, Y))


def test_nusvc_ignoring_class_weight_is_named():
    result = sq.audit(svm.NuSVC(nu=0.6, class_weight={1: 2}, tol=1e-5).fit(X, Y), X, Y, tol=1e-3)
    assert not result.agree and "Without it the model is optimal" in " ".join(str(result).split())


def test_linear_svc_is_held_against_the_hyperplane_and_not_blamed():
    result = sq.audit(svm.LinearSVC().fit(X, Y), X, Y)
    assert not result.agree and "another problem" in result.verdict and "squares" in result.verdict
    near = svm.LinearSVC(
        loss="hinge", intercept_scaling=30, tol=1e-7, max_iter=10**6, random_state=0
    )
    assert sq.audit(near.set_params(class_weight={1: 2}).fit(X, Y), X, Y, tol=0.01).agree
    assert len(sq.audit(svm.LinearSVC().fit(X3, Y3), X3, Y3).pairs) == 3


@pytest.mark.parametrize("model", [svm.SVC(), sq.SVC(), svm.LinearSVC(), svm.SVR().fit(X, Y), None])
def test_only_a_fitted_classifier_is_taken(model):
    with pytest.raises(sq.InvalidInputError, match="fitted"):
        sq.audit(model, X, Y)


WORDS = ["".join(word) for word in np.random.default_rng(0).choice(list("acgt"), (60, 9))]
TABLE = pd.DataFrame(X, columns=["a", "b"])


def shared_letters(words, others):
    return np.array([[sum(map(str.__eq__, a, b)) for b in others] for a in words], dtype=float)


def by_column(table, other):
    return np.outer(table["a"], other["a"])


@pytest.mark.parametrize("library", [svm, sq])
@pytest.mark.parametrize(
    ("kernel", "points", "others"),
    [
        (shared_letters, WORDS, [word[:3] * 3 for word in WORDS]),
        (sq.Spectrum(2), WORDS, [word[:3] * 3 for word in WORDS]),
        (by_column, TABLE, TABLE * 2),
    ],
    ids=["function of strings", "string kernel", "function of a table"],
)
def test_a_kernel_gets_the_points_as_fit_did(library, kernel, points, others):
    model = library.SVC(kernel=kernel).fit(points, Y)
    assert sq.audit(model, points, Y).agree
    with pytest.raises(sq.InvalidInputError, match="training data"):
        sq.audit(model, others, Y)


def test_a_class_of_no_weight():
    assert sq.audit(sq.SVC(class_weight={"a": 0}).fit(X3, Y3), X3, Y3).agree
    assert sq.audit(sq.SVC().fit(X3, Y3, Y3 != "a"), X3, Y3, Y3 != "a").agree
    with pytest.raises(sq.InvalidInputError, match="class a no weight"):
        sq.audit(svm.SVC().fit(X3, Y3), X3, Y3, Y3 != "a")


def test_what_a_model_does_not_keep_is_asked_about_and_what_it_keeps_is_refused():
    K, relabelled = X @ X.T, Y.copy()
    relabelled[np.abs(svm.SVC().fit(X, Y).decision_function(X)).argmax()] *= -1
    cases = [
        (lambda SVC: (SVC(kernel="precomputed").fit(K, Y), 3 * K, Y), "kernel matrix", "kernel"),
        (lambda SVC: (SVC().fit(X, Y), X, relabelled), "without 1 row", "other labels"),
        (lambda SVC: (SVC().fit(X, Y).set_params(C=5), X, Y), "Was C changed", "changed after"),
    ]
    for arguments, question, refusal in cases:
        assert question in " ".join(str(sq.audit(*arguments(svm.SVC))).split())
        with pytest.raises(sq.InvalidInputError, match=refusal):
            sq.audit(*arguments(sq.SVC))


def test_a_nu_model_is_not_blamed_for_a_row_that_it_never_saw():
    model, relabelled = svm.NuSVC(tol=1e-6).fit(X, Y), Y.copy()
    relabelled[np.abs(model.decision_function(X)).argmax()] *= -1
    assert "without 1 row" in " ".join(str(sq.audit(model, X, relabelled, tol=1e-3)).split())


@pytest.mark.parametrize(
    ("wrapper", "pair"),
    [(OneVsRestClassifier, ("b", "the rest")), (OneVsOneClassifier, ("a", "b"))],
)
@pytest.mark.parametrize(
    ("inner", "points"),
    [
        (make_pipeline(StandardScaler(), svm.SVC()), pd.DataFrame(X3)),
        (svm.SVC(kernel="precomputed"), X3 @ X3.T / 50),
    ],
)
def test_each_model_of_a_wrapper_that_splits_the_classes(wrapper, pair, inner, points):
    model = wrapper(inner).fit(points, Y3)
    assert sq.audit(model, points, Y3).agree
    last = model.estimators_[-1]
    (last[-1] if hasattr(last, "steps") else last).intercept_ += 0.01
    assert [p for p, result in sq.audit(model, points, Y3).pairs.items() if not result] == [pair]
    with pytest.raises(sq.InvalidInputError, match="training data"):
        sq.audit(model, points[1:], Y3)


@pytest.mark.parametrize("wrapper", [OneVsRestClassifier, OneVsOneClassifier])
@pytest.mark.parametrize(
    ("kernel", "points"), [("rbf", sparse.coo_matrix(X)), ("precomputed", (X @ X.T).tolist())]
)
def test_a_wrapper_of_two_classes_gives_one_comparison(wrapper, kernel, points):
    model = wrapper(svm.SVC(kernel=kernel)).fit(points, Y)
    assert "smo" in sq.audit(model, points, Y).solutions


@pytest.mark.filterwarnings("ignore:Liblinear failed")
@pytest.mark.parametrize("max_iter", [1, 1000])
def test_a_linear_svc_that_stopped_short_is_not_cleared(max_iter):
    verdict = sq.audit(svm.LinearSVC(max_iter=max_iter).fit(X, Y), X, Y).verdict
    assert ("stopped at max_iter" in verdict) == ("no fault" not in verdict) == (max_iter == 1)


WIDE = np.c_[X, np.random.default_rng(0).normal(size=(60, 40))]
ROUGH_PCA = {"n_components": 5, "svd_solver": "randomized", "iterated_power": 0}


def encoder(seed=0):
    return TargetEncoder(cv=KFold(5, shuffle=True, random_state=seed))


@pytest.mark.parametrize("library", [svm, sq])
@pytest.mark.parametrize(
    ("step", "points"),
    [
        (PCA(**ROUGH_PCA, random_state=0), WIDE),
        (encoder(), X.round()),
        (PCA(svd_solver="full"), np.c_[X, X @ [[1, 3], [2, 7]]]),
    ],
    ids=["randomized", "cross-fitted", "null components"],
)
def test_a_pipeline_is_judged_on_the_rows_that_its_fit_made(library, step, points):
    model = make_pipeline(step, library.SVC()).fit(points, Y)
    assert sq.audit(model, points, Y).agree
    with pytest.raises(sq.InvalidInputError, match="training data"):
        sq.audit(model, points[::-1], Y)


@pytest.mark.filterwarnings("ignore:Maximum number of iterations")
@pytest.mark.parametrize(
    ("step", "points"),
    [
        (PCA(**ROUGH_PCA, random_state=0), WIDE),
        (encoder(), X.round()),
        (NMF(5, random_state=0), abs(WIDE)),
        (StandardScaler(copy=False), 3 * X + 1),
        (make_pipeline(FunctionTransformer(lambda X: np.add(X, 1, out=X)), encoder()), X.round()),
    ],
    ids=["randomized", "cross-fitted", "NMF", "in place", "in place and cross-fitted"],
)
def test_a_linear_svc_is_judged_on_the_rows_that_its_fit_made(step, points):
    model, given = make_pipeline(step, svm.LinearSVC()).fit(points.copy(), Y), points.copy()
    judged = sq.audit(model, given, Y).optimum.problem.X
    assert judged == pytest.approx(clone(step).fit_transform(points.copy(), Y), abs=1e-9)
    assert np.array_equal(given, points)


@pytest.mark.parametrize("is_outside", [True, False])
def test_the_rows_of_the_fit_reach_a_linear_svc_in_a_wrapper(is_outside):
    if is_outside:
        model = make_pipeline(encoder(), OneVsRestClassifier(svm.LinearSVC()))
    else:
        model = OneVsRestClassifier(make_pipeline(encoder(), svm.LinearSVC()))
    result = sq.audit(model.fit(X3.round(), Y3), X3.round(), Y3).pairs["a", "the rest"]
    rows = encoder().fit_transform(X3.round(), Y3 if is_outside else Y3 == "a")
    assert np.array_equal(result.optimum.problem.X, rows)


@pytest.mark.parametrize("last", [svm.SVC(), svm.LinearSVC()])
@pytest.mark.parametrize(
    ("step", "points"),
    [
        (PCA(**ROUGH_PCA), WIDE),
        (encoder(None), X.round()),
        (encoder(np.random.RandomState(0)), X.round()),
    ],
    ids=["randomized", "random folds", "a generator that has moved on"],
)
def test_a_step_that_cannot_be_repeated_is_named(last, step, points):
    with pytest.raises(sq.InvalidInputError, match="give each step an integer random_state"):
        sq.audit(make_pipeline(step, last).fit(points, Y), points, Y)


@pytest.mark.parametrize(
    ("last", "y", "cause"),
    [
        (svm.SVC(), Y[:-1], r"60 rows.* 59"),
        (svm.LinearSVC(), Y[:-1], r"60 rows.* 59"),
        (svm.LinearSVC(), None, "NoneType"),
        (svm.LinearSVC(), [[1], [1, 2]], "60 rows.* 2"),
    ],
)
def test_missing_labels_are_named_behind_a_step_that_reads_them(last, y, cause):
    model = make_pipeline(encoder(), last).fit(X.round(), Y)
    with pytest.raises(sq.InvalidInputError, match=cause):
        sq.audit(model, X.round(), y)


class Shift(TransformerMixin, BaseEstimator):
    def fit(self, X, y, by):
        self.by_ = by
        return self

    def transform(self, X):
        return X + self.by_


def test_a_step_that_needs_an_argument_is_named_where_nothing_else_shows_the_rows():
    assert sq.audit(make_pipeline(Shift(), svm.SVC()).fit(X, Y, shift__by=2), X, Y).agree
    with pytest.raises(sq.InvalidInputError, match=r"cannot be recovered.*argument: 'by'"):
        sq.audit(make_pipeline(Shift(), svm.LinearSVC()).fit(X, Y, shift__by=2), X, Y)


def test_a_step_whose_fit_and_transform_agree_keeps_what_it_learnt():
    model = make_pipeline(StandardScaler(), svm.LinearSVC())
    model.fit(X, Y, standardscaler__sample_weight=WEIGHTS)
    assert np.array_equal(sq.audit(model, X, Y).optimum.problem.X, model[0].transform(X))


@pytest.mark.parametrize("wrap", [lambda inner: inner, OneVsRestClassifier], ids=["bare", "split"])
def test_text_may_pass_from_one_pipeline_to_the_next(wrap):
    table = pd.DataFrame({"a": X[:, 0].round().astype(str), "b": ["u", "v", None] * 20})
    first, second = (
        make_column_transformer(step, remainder="passthrough", verbose_feature_names_out=False)
        for step in ((encoder(), ["a"]), (OneHotEncoder(), ["b"]))
    )
    inner = wrap(make_pipeline(second, svm.SVC()))
    model = make_pipeline(first.set_output(transform="pandas"), inner).fit(table, Y)
    assert sq.audit(model, table, Y).agree
    with pytest.raises(sq.InvalidInputError, match="training data"):
        sq.audit(model, table.assign(b=["v", "u", None] * 20), Y)


class Gram(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        self.points_ = X
        return self

    def transform(self, X):
        return X @ self.points_.T


@pytest.mark.parametrize(
    "last",
    [svm.SVC(kernel="precomputed"), sq.SVC(kernel="precomputed"), sq.SVC(kernel=sq.Precomputed())],
)
def test_a_kernel_matrix_is_made_of_the_rows_of_the_fit(last):
    model = make_pipeline(encoder(), Gram(), last).fit(X.round(), Y)
    assert sq.audit(model, X.round(), Y).agree


def test_other_data_are_not_excused_because_a_new_scaler_would_undo_the_change():
    with pytest.raises(sq.InvalidInputError, match="not the model's training data"):
        sq.audit(make_pipeline(StandardScaler(), svm.SVC()).fit(X, Y), 2 * X, Y)


@pytest.mark.filterwarnings("ignore:Solver terminated early")
def test_a_fit_that_ran_out_of_steps_says_so():
    text = str(sq.audit(svm.SVC(max_iter=2).fit(X, Y), X, Y))
    assert "max_iter=2" in text and "sample_weight" not in text


def test_a_linear_svc_on_unscaled_rows_is_asked_about():
    model = svm.LinearSVC().fit(X, Y)
    assert "rows that fit saw" in sq.audit(model, X + 50, Y).verdict
    assert "rows that fit saw" not in sq.audit(model, X, Y).verdict


@pytest.mark.filterwarnings("ignore:Liblinear failed")
def test_crammer_and_singers_model_is_measured_by_its_own_loss():
    X, y = load_iris(return_X_y=True)
    model = svm.LinearSVC(multi_class="crammer_singer", max_iter=5, random_state=0).fit(X, y)
    for result in sq.audit(model, X, y).pairs.values():
        assert "all classes at once" in result.verdict and "no fault" in result.verdict
        assert "rows that fit saw" not in result.verdict and "squares" not in result.verdict
    assert "rows that fit saw" in sq.audit(model, X[::-1], y).verdict


def test_a_linear_svc_whose_optimum_is_f_0_is_not_asked_about():
    X = np.tile(np.random.default_rng(31).normal(size=(40, 1)), (2, 1))
    y = np.repeat([0, 1], 40)
    model = svm.LinearSVC(loss="hinge", random_state=0).fit(X, y)
    assert "rows that fit saw" not in sq.audit(model, X, y).verdict


@pytest.mark.parametrize("other", [WIDE / 16, WIDE + 5])
def test_other_data_are_not_excused_where_the_steps_are_fitted_again(other):
    steps = StandardScaler(), PCA(**ROUGH_PCA, random_state=0)
    model = make_pipeline(*steps, svm.SVC()).fit(WIDE, Y)
    assert sq.audit(model, WIDE, Y).agree
    with pytest.raises(sq.InvalidInputError, match="training data"):
        sq.audit(model, other, Y)


def test_a_huge_column_does_not_hide_a_change_in_the_others():
    stamps = np.full(len(X), 1.7e18)
    model = svm.SVC(gamma=1.0).fit(np.c_[X, stamps], Y)
    with pytest.raises(sq.InvalidInputError, match="not the model's training data"):
        sq.audit(model, np.c_[X + 1, stamps], Y)


class Doubler(BaseEstimator):
    """It has no fitted state and no fit_transform, and scikit-learn cannot clone it."""

    def __init__(self, factor=2):
        self.times = factor

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return self.times * X


@pytest.mark.parametrize("last", [svm.SVC(), svm.LinearSVC()])
def test_a_users_own_step_needs_only_fit_and_transform(last):
    model = make_pipeline(Doubler(), "passthrough", last).fit(X, Y)
    assert (
        str(sq.audit(model, X, Y)).splitlines()[-1]
        == (str(sq.audit(model[-1], 2 * X, Y)).splitlines()[-1])
    )
    assert bool(sq.audit(model, X, Y)) == isinstance(last, svm.SVC)


def test_rebuilt_rows_are_said_to_depend_on_the_order():
    model = make_pipeline(encoder(), svm.LinearSVC()).fit(X.round(), Y)
    assert "training order" in " ".join(str(sq.audit(model, X.round()[::-1], Y[::-1])).split())
    model = make_pipeline(StandardScaler(), svm.LinearSVC()).fit(X, Y)
    assert "training order" not in " ".join(str(sq.audit(model, X, Y)).split())
