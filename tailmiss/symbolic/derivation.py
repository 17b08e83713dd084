"""A derivation as a list of named steps, each with its expression, its reason and its LaTeX."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from tailmiss.symbolic.printing import latex
from tailmiss.symbolic.symbols import Expr


@dataclass(frozen=True)
class Step:
    """One line of a derivation: `label = expression`, because of `reason`."""

    name: str
    """Its key in the derivation."""
    reason: str
    """A sentence."""
    label: str
    """The left side, in LaTeX."""
    expression: Expr
    """The right side."""

    def latex(self) -> str:
        return f"{self.label} = {latex(self.expression)}"

    def _repr_markdown_(self) -> str:
        return f"{self.reason}\n\n$${self.latex()}$$"


@dataclass(frozen=True)
class Derivation:
    """Steps in order. Index by a step's name; the last step is the result."""

    title: str
    """What is derived."""
    steps: tuple[Step, ...]
    """The lines of the derivation."""

    @property
    def result(self) -> Expr:
        return self.steps[-1].expression

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __getitem__(self, name: str) -> Step:
        for step in self.steps:
            if step.name == name:
                return step
        raise KeyError(f"no step is named {name!r}; the steps are {', '.join(s.name for s in self.steps)}")

    def latex(self) -> str:
        """All steps as one `aligned` environment."""
        lines = (f"{step.label} &= {latex(step.expression)}" for step in self.steps)
        return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"

    def __str__(self) -> str:
        return "\n".join([self.title, *(f"{s.reason}\n    {s.name} = {s.expression}" for s in self.steps)])

    def _repr_markdown_(self) -> str:
        return "\n\n".join([f"**{self.title}**", *(step._repr_markdown_() for step in self.steps)])
