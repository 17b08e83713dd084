"""The prover behind `tailmiss.claims`. docs/prover.md describes its rules and what they trust.

A statement is read into inert terms, so that SymPy does nothing to it but add and multiply. Every rule rewrites a
term into one that is equal wherever the hypotheses hold and the first has a value. A rule that needs more asks its
`Context`. Nothing in `search` is trusted: it proposes, and the modules here check.
"""
