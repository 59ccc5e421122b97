"""A right SMO in plain NumPy. The faulty solvers are small edits of this text."""

import numpy as np


def solve(X, y, C, kernel, tol=1e-3):
    K = kernel(X, X)
    alpha = np.zeros(len(y))
    E = -y.astype(float)  # f - y, without b
    while True:
        rise = np.where(y > 0, alpha < C, alpha > 0)
        fall = np.where(y > 0, alpha > 0, alpha < C)
        i = np.where(rise, E, np.inf).argmin()
        j = np.where(fall, E, -np.inf).argmax()
        if E[j] - E[i] <= tol:
            break
        room_i = C - alpha[i] if y[i] > 0 else alpha[i]
        room_j = alpha[j] if y[j] > 0 else C - alpha[j]
        eta = K[i, i] + K[j, j] - 2 * K[i, j]
        peak = (E[j] - E[i]) / eta if eta > 0 else np.inf
        step = min(peak, room_i, room_j)
        alpha[i] += y[i] * step
        alpha[j] -= y[j] * step
        E += step * (K[i] - K[j])
    free = (alpha > 0) & (alpha < C)
    b = -E[free].mean() if free.any() else -(E[i] + E[j]) / 2
    return alpha, b
