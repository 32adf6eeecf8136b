"""A model as a JSON file. Loading one builds only the types that are declared here, and runs no code from it."""

from pathlib import Path

import msgspec
import numpy as np

from howmanyk.errors import InputError
from howmanyk.io.outputs import MODELS, check_output, replacing
from howmanyk.model.cluster_model import ClusterModel
from howmanyk.model.drift import Baseline
from howmanyk.plugins import Plugin
from howmanyk.preprocessing.embedder import Embedder
from howmanyk.stored import Stored, check

FORMAT = 1


class _Header(msgspec.Struct):
    format: int


class _Named(Stored, frozen=True):
    name: str | None


class SavedModel(Stored, frozen=True, kw_only=True):
    format: int = FORMAT
    model: ClusterModel
    baseline: Baseline

    def __post_init__(self) -> None:
        self.baseline.check(self.model)


def save(saved: SavedModel, path: Path) -> None:
    check_output(path, MODELS)
    content = msgspec.json.encode(saved, enc_hook=_as_json)
    with replacing(path) as draft:
        draft.write_bytes(content + b"\n")


def load(path: Path) -> SavedModel:
    try:
        content = path.read_bytes()
        version = msgspec.json.decode(content, type=_Header).format
        if version > FORMAT:
            raise InputError(f"{path} is a model of format {version}, newer than this release reads; upgrade howmanyk")
        check(version == FORMAT, f"there is no format {version}")
        return msgspec.json.decode(content, type=SavedModel, dec_hook=_from_json)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except InputError:
        raise
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a howmanyk model: {error}") from error


def _as_json(value: np.ndarray | Plugin) -> object:
    if isinstance(value, np.ndarray):
        return value.tolist()
    if value.name is None and not isinstance(value, Embedder):
        raise InputError("a model whose metric is a function cannot be saved; name the metric, or give the distances")
    return {"name": value.name}


def _from_json(kind: type, values: object) -> np.ndarray | Plugin:
    if issubclass(kind, Plugin):
        return kind(msgspec.convert(values, _Named).name)
    array = np.array(values)
    check(array.dtype.kind in "if" and np.isfinite(array).all(), "Expected an array of numbers")
    return array.astype(np.float64)
