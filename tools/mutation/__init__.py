"""Mutation testing with `verify` as the judge: `python -m tools.mutation [COUNT [SEED]]`. See docs/verify.md."""
