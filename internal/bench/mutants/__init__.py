"""Plants faults in correct modules, for `scripts/bench mutants`."""
