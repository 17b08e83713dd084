"""Fuzz the prover: `python -m tools.fuzzing COUNT [FIRST_SEED]`. docs/prover.md gives the method."""
