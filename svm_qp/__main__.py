"""`python -m svm_qp` is `svm-qp`."""

from .cli.app import main

main()
