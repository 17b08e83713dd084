"""Judge many statements, and print the count of each result. The exit status is 1 if any was unsound."""

from __future__ import annotations

import sys
from collections import Counter

from tailmiss.claims.prover import Prover, Undecided
from tools.fuzzing.judge import judge
from tools.fuzzing.statements import statement

_TIMEOUT = 10


def main(count: int, first: int = 0) -> int:
    results: Counter[str] = Counter()
    with Prover(_TIMEOUT) as prover:
        for seed in range(first, first + count):
            try:
                result = prover.call(judge, seed)
            except Undecided as reason:
                result = f"stopped: {statement(seed)}: {reason}"
            if ":" in result:
                print(f"seed {seed}: {result}", flush=True)
            results[result.partition(":")[0]] += 1
    for result, times in results.most_common():
        print(f"{times:7,} {result}")
    return int("UNSOUND" in results)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
