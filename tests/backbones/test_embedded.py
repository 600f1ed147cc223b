"""These call the real SmolLM2-135M, which is downloaded once."""

import json
import shutil
import urllib.error
import urllib.request

import numpy as np
import psutil
import pytest

from balmslab import UserError
from balmslab.backbones import llama, weights
from balmslab.backbones.client import connect
from balmslab.backbones.exchange import Question
from balmslab.backbones.spec import Backbone

SMALLEST = "embedded/HuggingFaceTB/SmolLM2-135M-Instruct"


def servers():
    return [child for child in psutil.Process().children(recursive=True) if "llama" in " ".join(child.cmdline())]


@pytest.mark.parametrize("runtime", ["binding", "llama-server"])
def test_the_converted_model_knows_a_fact_behind_a_key_and_is_stopped(runtime, monkeypatch):
    program = shutil.which("llama-server")
    if runtime == "llama-server" and not program:
        pytest.skip("llama-server is not on PATH")
    monkeypatch.setenv(llama.PROGRAM_VARIABLE, program if runtime == "llama-server" else "")
    model = connect(Backbone(model=SMALLEST), timeout=300, retries=0)
    try:
        reply = model.ask(Question([{"role": "user", "content": "What is the capital of France?"}], None, 0, 30, 0))
        (listener,) = [c.laddr for server in servers() for c in server.net_connections() if c.status == "LISTEN"]
        with pytest.raises(urllib.error.HTTPError, match="401"):
            urllib.request.urlopen(f"http://127.0.0.1:{listener.port}/v1/chat/completions", b"{}")
    finally:
        model.close()
    assert "Paris" in reply.text
    assert listener.ip == "127.0.0.1"
    assert not servers()


def test_health_llm_runs_live_and_a_prompt_too_long_is_a_failure(make_run):
    backbone = {"model": SMALLEST, "context": 512, "max_chars": 60}
    short, long = make_run(backbones=backbone, cot=True, limit=1, lookback=[2, 200]).predict_agents().itertuples()
    assert not short.failed
    assert short.prediction in (1, 2, 3, 4, 5)
    assert 0 < len(short.rationale) <= 60
    assert json.loads(short.trace)[0]["revision"].startswith("commit ")
    assert long.failure.startswith("prompt too long")


@pytest.mark.parametrize(
    ("devices", "wins"),
    [("  BLAS: MKL (0 MiB, 0 MiB free)", False), ("", False), ("  CUDA0: NVIDIA L4 (22478 MiB, 22200 MiB free)", True)],
)
def test_a_llama_server_on_the_path_is_used_only_for_its_gpu(devices, wins, tmp_path, monkeypatch):
    program = tmp_path / "llama-server"
    program.write_text(f"#!/bin/sh\necho 'Available devices:'\necho '{devices}'\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv(llama.PROGRAM_VARIABLE, raising=False)
    monkeypatch.setattr("xllamacpp.get_device_info", list)
    assert llama.faster_program() == (str(program) if wins else None)


def test_a_file_that_is_no_model_is_named(make_run, tmp_path):
    with pytest.raises(UserError, match=r"absent\.gguf does not exist"):
        make_run(backbones=f"embedded/{tmp_path}/absent.gguf").predict_agents()
    (tmp_path / "broken.gguf").write_text("not a model")
    with pytest.raises(UserError, match=r"could not serve .*broken\.gguf"):
        make_run(backbones=f"embedded/{tmp_path}/broken.gguf").predict_agents()


def test_a_hub_repository_gives_its_8_bit_file(monkeypatch, tmp_path):
    def download(repository, patterns):
        (tmp_path / patterns[0]).touch()
        return tmp_path

    monkeypatch.setattr(weights.hub, "download", download)
    monkeypatch.setattr(
        weights.hub, "file_names", lambda _: ["README.md", "m-F16.gguf", "m-Q4_K_M.gguf", "m-Q8_0.gguf"]
    )
    assert weights.locate("owner/model-GGUF").name == "m-Q8_0.gguf"
    assert weights.locate("owner/model-GGUF/m-F16.gguf").name == "m-F16.gguf"
    monkeypatch.setattr(weights.hub, "file_names", lambda _: ["model.safetensors"])
    with pytest.raises(UserError, match="converts only SmolLM2"):
        weights.locate("owner/model")


def test_granite_is_converted_from_shards_with_its_multipliers_and_added_tokens(tmp_path):
    import gguf
    from safetensors.numpy import save_file

    from balmslab.backbones.convert import to_gguf

    sizes = {"vocab_size": 4, "max_position_embeddings": 8, "num_hidden_layers": 1, "hidden_size": 32}
    sizes |= {"intermediate_size": 32, "num_attention_heads": 2, "num_key_value_heads": 2}
    scales = {"attention_multiplier": 0.5, "embedding_multiplier": 12.0, "residual_multiplier": 0.25}
    rest = {"model_type": "granite", "logits_scaling": 8.0, "rope_theta": 1e4, "rms_norm_eps": 1e-5}
    tokenizer = {"model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"]}}
    files = {
        "config.json": sizes | scales | rest | {"bos_token_id": 0, "eos_token_id": 0},
        "tokenizer.json": tokenizer | {"added_tokens": [{"id": 3, "content": "<role>"}]},
        "tokenizer_config.json": {"chat_template": "{{ messages }}"},
    }
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    for part, name in enumerate(["model.embed_tokens.weight", "model.layers.0.mlp.up_proj.weight"], 1):
        save_file({name: np.ones((4, 32), np.float32)}, tmp_path / f"model-0000{part}-of-00002.safetensors")
    to_gguf(tmp_path, tmp_path / "model.gguf", "Q4_0")

    read = gguf.GGUFReader(tmp_path / "model.gguf")
    kinds = {tensor.name: tensor.tensor_type.name for tensor in read.tensors}
    assert kinds == {"token_embd.weight": "Q8_0", "blk.0.ffn_up.weight": "Q4_0"}
    keys = ("granite.logit_scale", "granite.residual_scale", "tokenizer.ggml.pre", "tokenizer.ggml.tokens")
    assert [read.fields[key].contents() for key in keys] == [8, 0.25, "refact", ["a", "b", "ab", "<role>"]]
