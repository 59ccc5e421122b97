"""Right solvers of other kinds, each as ``solve(X, y, C, kernel, tol)``."""

import numpy as np

import svm_qp as sq


def readable(X, y, C, kernel, tol, method):
    solution = sq.solve_smo(sq.SoftMargin(X, y, C, kernel), method, tol)
    return solution.alpha, solution.b


def osqp(X, y, C, kernel, tol, refine=True):
    solution = sq.solve_dual(sq.SoftMargin(X, y, C, kernel), refine=refine)
    return solution.alpha, solution.b


def libsvm(X, y, C, kernel, tol):
    from sklearn.svm import SVC

    model = SVC(C=C, kernel="precomputed", tol=tol).fit(kernel(X, X), y)
    alpha = np.zeros(len(y))
    alpha[model.support_] = np.abs(model.dual_coef_[0])
    return alpha, model.intercept_


def extreme_b(X, y, C, kernel, tol, end):
    """A maximal violating pair with LIBSVM's tau, and b at one end of its interval."""
    K, beta = kernel(X, X), np.zeros(len(y))
    low, high = np.minimum(C * y, 0), np.maximum(C * y, 0)
    while True:
        F = y - K @ beta
        i = np.where(beta < high, F, -np.inf).argmax()
        j = np.where(beta > low, F, np.inf).argmin()
        if F[i] - F[j] <= tol:
            return beta * y, F[(i, j)[end]]
        eta = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        step = min((F[i] - F[j]) / eta, high[i] - beta[i], beta[j] - low[j])
        beta[i], beta[j] = min(beta[i] + step, high[i]), max(beta[j] - step, low[j])


def platt(X, y, C, kernel, tol):
    """Platt's two loops and running b, with tol on each side of b and relative thresholds.

    The running b is not optimal when the last step leaves no row free, so it is then set afresh.
    """
    K, n, rng = kernel(X, X), len(y), np.random.default_rng(0)
    alpha, E, b = np.zeros(n), -y.astype(float), 0.0

    def snapped(value):
        dust = 1e-14 * max(alpha.max(), value)
        return 0.0 if value < dust else C if value > C - dust else value

    def take_step(i, j):
        nonlocal b, E
        s, slope = y[i] * y[j], y[j] * (E[i] - E[j])
        if s > 0:
            L, H = max(0, alpha[i] + alpha[j] - C), min(C, alpha[i] + alpha[j])
        else:
            L, H = max(0, alpha[j] - alpha[i]), min(C, C + alpha[j] - alpha[i])
        if abs(slope) < tol / 4:
            return False
        eta = K[i, i] + K[j, j] - 2 * K[i, j]
        new_j = snapped(
            min(max(alpha[j] + slope / eta, L), H) if eta > 0 else H if slope > 0 else L
        )
        if abs(new_j - alpha[j]) <= 1e-15 * (new_j + alpha[j]):
            return False
        new_i = snapped(alpha[i] + s * (alpha[j] - new_j))
        E += y[i] * (new_i - alpha[i]) * K[i] + y[j] * (new_j - alpha[j]) * K[j]
        alpha[i], alpha[j] = new_i, new_j
        shift = E[i] if 0 < new_i < C else E[j] if 0 < new_j < C else (E[i] + E[j]) / 2
        b, E = b - shift, E - shift
        return True

    def examine(j):
        if not ((y[j] * E[j] < -tol and alpha[j] < C) or (y[j] * E[j] > tol and alpha[j] > 0)):
            return False
        free = np.flatnonzero((alpha > 0) & (alpha < C))
        if len(free) > 1 and take_step(free[np.abs(E[free] - E[j]).argmax()], j):
            return True
        return any(take_step(i, j) for i in (*rng.permutation(free), *rng.permutation(n)))

    everything = True
    while True:
        rows = range(n) if everything else np.flatnonzero((alpha > 0) & (alpha < C))
        changed = sum(examine(j) for j in rows)
        if everything and not changed:
            break
        everything = not changed
    if not ((alpha > 0) & (alpha < C)).any():
        rises = (alpha == 0) == (y > 0)
        b -= (E[rises].min() + E[~rises].max()) / 2
    return alpha, b
