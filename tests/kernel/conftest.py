import shutil

import pytest

from tailmiss.claims.kernel import sources
from tailmiss.claims.kernel.compiler import Compiler
from tailmiss.errors import MissingExtraError


@pytest.fixture(scope="session")
def coq(tmp_path_factory):
    """A compiler whose folder holds Model.v and Tactics.v, compiled."""
    try:
        compiler = Compiler(tmp_path_factory.mktemp("coq"), timeout=60)
    except MissingExtraError as error:
        pytest.skip(str(error))
    for name in ("Model", "Tactics"):
        assert compiler.compile(name, sources.text(name)) is None
    return compiler


@pytest.fixture
def proofs(tmp_path, monkeypatch):
    """A copy of the Coq files, which the package reads in place of its own."""
    folder = shutil.copytree(sources.FOLDER, tmp_path / "proofs")
    monkeypatch.setattr(sources, "FOLDER", folder)
    return folder
