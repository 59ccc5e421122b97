"""Sequential minimal optimisation. It shares no solving code with `svm_qp.qp`."""
