"""The F-GRPO paper's maze experiment. Training needs the extra `torch`; reading results does not. See docs/maze.md."""

from tailmiss.maze.environment import Mazes
from tailmiss.maze.results import Run, load_runs
from tailmiss.maze.settings import Settings, grid
from tailmiss.maze.sweeps import sweep

__all__ = ["Mazes", "Run", "Settings", "grid", "load_runs", "sweep"]
