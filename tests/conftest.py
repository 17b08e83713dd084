import csv
import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from tailmiss.cli import main

# TRL would report each trainer that a test builds to Hugging Face.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=80)
settings.load_profile("seeded")


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refused(self, *words):
        """Exit 2, nothing on stdout, and one line on stderr that holds the words."""
        assert (self.status, self.out, self.err.count("\n")) == (2, "", 1), self
        assert all(word in self.err for word in words), self.err
        return True


@pytest.fixture
def cli(capsys):
    def run(line, *more):
        status = main([*line.split(), *map(str, more)])
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def reference(root):
    def read(name):
        text = (root / "tests" / "reference" / name).read_text()
        return json.loads(text) if name.endswith(".json") else list(csv.DictReader(text.splitlines()))

    return read
