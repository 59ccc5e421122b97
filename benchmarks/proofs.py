"""The processor time of a proof at 500 rows, beside that of the float64 reference."""

import time

import numpy as np

import svm_qp as sq


def timed(function, argument):
    began = time.process_time()
    return function(argument), time.process_time() - began


def main():
    y = np.resize([1, -1], 500)
    X = np.random.default_rng(0).normal(size=(500, 10))
    X[:, 0] += 0.75 * y
    kernels = sq.Linear(), sq.Polynomial(3, 0.1), sq.Gaussian(0.1), sq.Gaussian(2)
    problems = [sq.SoftMargin(X, y, 2, kernel) for kernel in kernels]
    problems.append(sq.SoftMargin(sq.Gaussian(0.1)(X), y, 2, sq.Precomputed()))
    sq.prove(sq.solve_dual(sq.SoftMargin(X[:9], y[:9])))  # the imports are not timed

    print("| Kernel | Free rows | Arithmetic | Seconds | Ratio to `solve_dual` |")
    print("|---|---|---|---|---|")
    for problem in problems:
        solution, solving = timed(sq.solve_dual, problem)
        proof, proving = timed(sq.prove, solution)
        outcome = proof.arithmetic if proof.proved else "not proved"
        print(
            f"| `{problem.kernel}` | {len(solution.free)} | {outcome} "
            f"| {proving:.1f} | {proving / solving:.1f} |"
        )


if __name__ == "__main__":
    main()
