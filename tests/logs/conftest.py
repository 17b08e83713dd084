import json
import os
import warnings
from pathlib import Path

import pytest

import tailmiss as tm


@pytest.fixture
def data():
    if "TAILMISS_DATA" not in os.environ:
        pytest.skip("TAILMISS_DATA does not name the folder of public result files")
    return Path(os.environ["TAILMISS_DATA"])


@pytest.fixture
def write(tmp_path):
    """A file of bytes, text, a document (.json) or rows (.jsonl)."""

    def write(name, content):
        if not isinstance(content, str | bytes):
            content = "".join(json.dumps(row) + "\n" for row in (content if name.endswith(".jsonl") else [content]))
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read():
    """The sorted (n, c) of a log's groups. Its account is kept in `read.said`."""

    def read(log, **options):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", tm.TailmissWarning)
            groups = tm.read_log(log, **options)
        read.groups, read.said = groups, json.dumps(groups.reading | {"paths": None}, ensure_ascii=False)
        return sorted(zip(groups.n.tolist(), groups.c.tolist(), strict=True))

    return read
