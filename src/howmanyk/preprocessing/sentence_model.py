"""A sentence model on ONNX Runtime, from the Hugging Face hub or from a folder. It runs on this machine."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from howmanyk.errors import InputError
from howmanyk.optional import require

DEFAULT = "Xenova/all-MiniLM-L6-v2"  # the ONNX export of sentence-transformers/all-MiniLM-L6-v2
_SHORT_NAMES = {"all-MiniLM-L6-v2": DEFAULT, "sentence-transformers/all-MiniLM-L6-v2": DEFAULT}
_FILES = ("onnx/model.onnx", "tokenizer.json")
_MOST_TOKENS, _MOST_LETTERS = 256, 10_000  # of a text; the rest is not read
_BATCH_TOKENS = 1024
_PURPOSE = "a sentence model"


def is_installed() -> bool:
    return all(find_spec(name) for name in ("onnxruntime", "tokenizers", "huggingface_hub"))


def full_name(name: str) -> str:
    folder = Path(name).expanduser()
    return str(folder.absolute()) if name and folder.is_dir() else _SHORT_NAMES.get(name, name)


class SentenceModel:
    """A text's vector is the mean of its tokens'."""

    def __init__(self, name: str, threads: int) -> None:
        runtime, tokenizers = (require(module, "text", _PURPOSE) for module in ("onnxruntime", "tokenizers"))
        weights, vocabulary = _in_folder(Path(name)) if Path(name).is_absolute() else _from_hub(name)
        options = runtime.SessionOptions()
        options.intra_op_num_threads = threads
        try:
            self._session = runtime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
            settings = json.loads(vocabulary.read_bytes()) | {"padding": None, "truncation": None}
            tokenizer = tokenizers.Tokenizer.from_str(json.dumps(settings))
        except Exception as error:  # neither library has a common class for its errors
            raise InputError(f"cannot load the sentence model {name}: {error}", "embedder") from error
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # from version 1 on

    def __call__(self, texts: list[str]) -> np.ndarray:
        tokens = [list(self._tokenizer.encode(text[:_MOST_LETTERS]).ids) for text in texts]
        tokens = [ids if len(ids) <= _MOST_TOKENS else ids[: _MOST_TOKENS - 1] + ids[-1:] for ids in tokens]
        lengths, vectors = np.array(list(map(len, tokens))), dict[int, np.ndarray]()
        for length in np.unique(lengths).tolist():  # texts of one length need no padding
            alike = np.flatnonzero(lengths == length)
            for batch in np.array_split(alike, -(-len(alike) * length // _BATCH_TOKENS)):
                vectors.update(
                    zip(batch.tolist(), self._run(np.array([tokens[at] for at in batch], np.int64)), strict=True)
                )
        return np.array([vectors[at] for at in range(len(texts))])

    def _run(self, ids: np.ndarray) -> np.ndarray:
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        [output, *_] = self._session.run(None, {one.name: known[one.name] for one in self._session.get_inputs()})
        return output.mean(axis=1) if output.ndim == 3 else output


def _in_folder(folder: Path) -> list[Path]:
    paths = [folder / file if (folder / file).exists() else folder / Path(file).name for file in _FILES]
    if absent := [path.name for path in paths if not path.exists()]:
        raise InputError(f"the sentence model's folder {folder} has no {absent[0]}", "embedder")
    return paths


def _from_hub(name: str) -> list[Path]:
    hub = require("huggingface_hub", "text", _PURPOSE)
    try:
        paths = [hub.try_to_load_from_cache(name, file) for file in _FILES]
        if not all(isinstance(path, str) for path in paths):
            print(f"Downloading the sentence model {name!r}, once. Your texts stay on this machine.", file=sys.stderr)
            paths = [hub.hf_hub_download(name, file) for file in _FILES]
    except Exception as error:  # the hub's errors, and those of whichever client it uses
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot get {' and '.join(_FILES)} of {name!r} from the hub: {cause}", "embedder") from error
    return list(map(Path, paths))
