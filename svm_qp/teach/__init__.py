"""Teaching: plots, derivations, worked solutions and the explorer."""
