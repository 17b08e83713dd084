"""A model and its optimiser as plain arrays with a JSON header, so that loading one runs no code."""

from __future__ import annotations

import io
import json
import warnings
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tailmiss._support.files import write_atomically
from tailmiss.errors import InputError, TailmissWarning

_FORMAT, _VERSION = "tailmiss-maze-checkpoint", 1


def save(path: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer, header: dict[str, Any]) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
    for place, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{place}/{name}": tensor for name, tensor in state.items()}
    arrays: dict[str, Any] = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
    np.savez(buffer := io.BytesIO(), header=json.dumps({"format": _FORMAT, "version": _VERSION, **header}), **arrays)
    write_atomically(path, buffer.getvalue())


def load(
    path: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer | None = None, needs: Collection[str] = ()
) -> dict[str, Any] | None:
    """Fill in the model and the optimiser, and return the header; None if there is no sound one with `needs`."""
    if not path.exists():
        return None
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as archive:
            header: dict[str, Any] = json.loads(str(archive["header"]))
            tensors = {name: torch.from_numpy(archive[name]) for name in archive.files if name != "header"}
        newer = header["version"] > _VERSION
        weights = {name.removeprefix("model/"): t for name, t in tensors.items() if name.startswith("model/")}
        found, wanted = ({name: t.shape for name, t in each.items()} for each in (weights, model.state_dict()))
        if not newer and (found != wanted or not {"step", *needs} <= header.keys()):
            raise ValueError("it is not of this run")
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        warnings.warn(f"{str(path)!r} is damaged ({error}); starting it again", TailmissWarning, stacklevel=2)
        return None
    if newer:
        raise InputError(f"{str(path)!r} has format version {header['version']}: upgrade tailmiss to read it")
    model.load_state_dict(weights)
    if optimizer is not None:
        state: dict[int, dict[str, torch.Tensor]] = {}
        for kind, place, name in (name.split("/") for name in tensors if name.startswith("optimizer/")):
            state.setdefault(int(place), {})[name] = tensors[f"{kind}/{place}/{name}"]
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return header
