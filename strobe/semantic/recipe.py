"""Reads how a sentence-transformers model turns a text into a vector, from the files that it was saved with.

Release 5.4 changed those files, and the hub holds models of both layouts.
"""

import json
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

# Returns the path of one of a model's files, or raises AbsentFile.
Files = Callable[[str], Path]

# The one file that a model may lack. It can name a default prompt, and fewer dimensions.
OPTIONS = "config_sentence_transformers.json"

# Each mode of pooling by its flag in the earlier layout, in the order in which their vectors are joined.
POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


class AbsentFile(FileNotFoundError):
    """The model has no such file, as opposed to one that cannot be fetched."""


class Recipe(NamedTuple):
    tokenizer: Path
    weights: Path
    layers: int
    heads: int
    epsilon: float
    most_tokens: int
    lowers: bool
    prompt: str  # put before every text
    pools_prompt: bool
    pooling: list[str]
    dimensions: int | None  # how many of the pooled vector's are kept; None keeps all


def read_recipe(files: Files) -> Recipe:
    """Raises ValueError for a model that the encoder would not compute as sentence-transformers does."""

    def settings(folder: str, name: str) -> Any:
        try:
            return json.loads(files(str(PurePosixPath(folder, name))).read_bytes())
        except (json.JSONDecodeError, UnicodeError) as error:
            raise ValueError(f"{name} is not JSON: {error}") from None

    modules = settings("", "modules.json")
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    _require("the modules", kinds, ["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
    folder = modules[0]["path"]

    config = settings(folder, "config.json")
    _require("the architecture", config["model_type"], "bert")
    _require("the activation", config.get("hidden_act"), "gelu")
    _require("the positions", config.get("position_embedding_type", "absolute"), "absolute")

    transformer = settings(folder, "sentence_bert_config.json")
    _require("the task", transformer.get("transformer_task", "feature-extraction"), "feature-extraction")
    _require("the output", transformer.get("module_output_name", "token_embeddings"), "token_embeddings")
    processing = transformer.get("processing_kwargs", {})
    options = processing.get("common", {}) | processing.get("text", {})
    _require("the tokenizer's options", list(options), [], ["max_length"])
    most_tokens = options.get("max_length") or transformer.get("max_seq_length")
    if most_tokens is None:
        tokenizer = settings(folder, "tokenizer_config.json")
        _require("the side of truncation", tokenizer.get("truncation_side", "right"), "right")
        most_tokens = tokenizer.get("model_max_length") or config["max_position_embeddings"]

    pooling = settings(modules[1]["path"], "config.json")
    modes = pooling.get("pooling_mode") or [mode for flag, mode in POOLING_FLAGS.items() if pooling.get(flag)] or "mean"
    modes = [modes] if isinstance(modes, str) else modes
    for mode in modes:
        _require("the pooling", mode, *POOLING_FLAGS.values())

    try:
        model = settings("", OPTIONS)
    except AbsentFile:
        model = {}
    prompt_name = model.get("default_prompt_name")

    return Recipe(
        tokenizer=files(str(PurePosixPath(folder, "tokenizer.json"))),
        weights=files(str(PurePosixPath(folder, "model.safetensors"))),
        layers=config["num_hidden_layers"],
        heads=config["num_attention_heads"],
        epsilon=config["layer_norm_eps"],
        most_tokens=int(min(most_tokens, config["max_position_embeddings"])),
        lowers=transformer.get("do_lower_case", False),
        prompt="" if prompt_name is None else model["prompts"][prompt_name] or "",
        pools_prompt=pooling.get("include_prompt", True),
        pooling=modes,
        dimensions=model.get("truncate_dim"),
    )


def _require(what: str, found: object, *supported: object) -> None:
    if found not in supported:
        raise ValueError(f"only plain BERT runs locally, not {what} {found}; give a url or a function instead")
