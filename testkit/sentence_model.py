"""A tiny sentence model, for tests that have no network."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

MEANINGS = ("cell ribosome cytoplasm", "market tariff monopoly", "force friction velocity")


def write_model(folder: Path, meanings: Sequence[str] = MEANINGS, card: str = "") -> Path:
    """Write a model with a dimension for each group of words, and a slight one for all others."""
    words = [(word, at) for at, group in enumerate(meanings, 1) for word in group.split()]
    table = np.eye(len(meanings) + 1, dtype=np.float32)[[0, *(at for _, at in words)]]
    table[0] *= 0.01
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["vectors"])],
        "lookup",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(table, "table")],
    )
    network = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    vocabulary = {"[UNK]": 0} | {word: at for at, (word, _) in enumerate(words, 1)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(network, folder / "model.onnx")
    tokenizer.save(str(folder / "tokenizer.json"))
    if card:
        (folder / "README.md").write_text(f"---\n{card}\n---\n")
    return folder
