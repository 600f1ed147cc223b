"""SmolLM2 and Granite from safetensors to a quantised GGUF file, without torch."""

import json
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (teaches numpy the bfloat16 that the weights are stored in)
import numpy as np
from safetensors import safe_open

from balmslab.files import replacing
from balmslab.progress import progress

_PRE_TOKENIZERS = {"llama": "smollm", "granite": "refact"}


def to_gguf(folder: Path, target: Path, quantisation: str) -> None:
    """Convert the hub snapshot in ``folder`` to ``Q8_0`` or ``Q4_0``. The file appears only once it is whole."""
    config = json.loads((folder / "config.json").read_bytes())
    with replacing(target) as scratch:
        writer = gguf.GGUFWriter(scratch, config["model_type"])
        writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantisation}"])
        _add_shape(writer, config)
        _add_tokenizer(writer, folder, config)
        for shard in sorted(folder.glob("model*.safetensors")):
            _add_weights(writer, shard, config, quantisation)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    vocabulary = tokenizer["model"]["vocab"] | special
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"])


def _add_weights(writer: gguf.GGUFWriter, shard: Path, config: dict, quantisation: str) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    with safe_open(shard, framework="numpy") as weights:
        for name in progress(weights.keys(), label="Converting to GGUF (once)", unit="tensor"):
            tensor = weights.get_tensor(name).astype(np.float32)
            if count := heads.get(name.split(".")[-2]):
                # transformers rotates the two halves of a head against each other; llama.cpp rotates neighbours.
                tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
            renamed = str(names.get_name(name, try_suffixes=(".weight",)))
            if tensor.ndim == 1:
                writer.add_tensor(renamed, tensor)
            else:
                # The embeddings are also the output layer, which four bits would blur.
                kind = gguf.GGMLQuantizationType["Q8_0" if "embed_tokens" in name else quantisation]
                writer.add_tensor(renamed, gguf.quantize(tensor, kind), raw_dtype=kind)
