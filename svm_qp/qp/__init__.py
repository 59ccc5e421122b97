"""The reference: CVXPY models solved by OSQP. It shares no solving code with `svm_qp.smo`."""
