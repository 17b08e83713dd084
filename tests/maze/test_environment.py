import itertools

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components, shortest_path

from tailmiss.maze import Mazes
from tailmiss.maze.environment import DOWN, END, LEFT, RIGHT, UP

MOVES = {(-1, 0): UP, (1, 0): DOWN, (0, -1): LEFT, (0, 1): RIGHT}
KINDS = pytest.mark.parametrize(("cells", "compact"), [(4, True), (6, True), (4, False), (8, False)])


def graph(grid):
    squares = np.argwhere(grid)
    return squares, np.abs(squares[:, None] - squares).sum(-1) == 1


def solve(grid, compact):
    """By SciPy's shortest path, from the first open square to the last."""
    squares, edges = graph(grid)
    _, previous = shortest_path(edges, indices=0, return_predecessors=True)
    path = [len(squares) - 1]
    while path[-1]:
        path.append(previous[path[-1]])
    moves = [MOVES[tuple(step)] for step in np.diff(squares[path[::-1]], axis=0)]
    return [*moves[:: 2 if compact else 1], END]


@KINDS
def test_mazes_are_trees_and_their_solutions_are_the_solvers(cells, compact):
    mazes = Mazes.training(cells, compact, range(40))
    for grid, solution in zip(mazes.grids, mazes.solutions().tolist(), strict=True):
        squares, edges = graph(grid)
        assert grid.shape == (2 * cells + 1,) * 2
        assert grid[1::2, 1::2].all()
        assert (connected_components(edges)[0], edges.sum() // 2) == (1, len(squares) - 1)
        assert solution[: solution.index(END) + 1] == solve(grid, compact)
        assert solution.index(END) < mazes.longest


def test_of_all_short_sequences_the_verifier_accepts_the_solvers_alone():
    every = np.array([[*moves, END] for moves in itertools.product(range(5), repeat=8)], dtype=np.int8)
    mazes, lengths = Mazes.held_out(4, True, 12), set()
    for place in range(len(mazes)):
        accepted = every[mazes[place : place + 1].verify(every[None])[0]].tolist()
        solution = solve(mazes.grids[place], True)
        lengths.add(len(solution))
        assert {tuple(row[: row.index(END) + 1]) for row in accepted} == {tuple(solution)} or (
            len(solution) > 9 and not accepted
        )
    assert {7, 9} <= lengths


@KINDS
def test_any_edit_of_a_solution_is_wrong(cells, compact):
    mazes = Mazes.held_out(cells, compact, 6)
    for place, grid in enumerate(mazes.grids):
        right = solve(grid, compact)
        tries = [right, right[:-1] + [UP] * 3]
        for at in range(len(right)):
            tries += [[*right[:at], action, *right[at + 1 :]] for action in range(5)]
            tries += [[*right[:at], move, move ^ 1, *right[at:]] for move in range(4)]
        padded = np.array([[*each, *[UP] * (len(right) + 2 - len(each))] for each in tries])
        assert mazes[place : place + 1].verify(padded[None])[0].tolist() == [each == right for each in tries]


@pytest.mark.parametrize("compact", [True, False])
def test_the_splits_share_no_prompt_even_where_mazes_are_few(compact):
    held_out, training = Mazes.held_out(4, compact, 1000), Mazes.training(4, compact, range(2000))
    unseen, seen = ({row.tobytes() for row in mazes.tokens()} for mazes in (held_out, training))
    assert len(unseen) == 1000
    assert not unseen & seen
    assert len(seen) == len({grid.tobytes() for grid in training.grids}) < 2000
    assert np.array_equal(Mazes.training(4, compact, [1999, 7]).grids, training.grids[[1999, 7]])
