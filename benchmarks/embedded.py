"""SmolLM2-360M writing rationales: embedded, and in transformers on the same prompts for as many tokens."""

import os
import shutil
from time import perf_counter
from unittest.mock import patch

from measuring import Row, paper_keys

import balmslab
from balmslab.backbones import journal

MODEL, CASES = "HuggingFaceTB/SmolLM2-360M-Instruct", 5


def embedded(keys):
    backbone = {"model": f"embedded/{MODEL}", "max_chars": 400}
    run = balmslab.Run(**keys, agents="health_llm", cot=True, backbones=backbone, limit=CASES)
    run.predict_agents()
    return list(journal.read(run.folder.journal))


def in_transformers(records):
    """The seconds of each reply. Neither side's figure includes loading the model."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    for record in records:
        start, tokens = perf_counter(), record["result"]["completion_tokens"]
        prompt = tokenizer.apply_chat_template(
            record["request"]["messages"], add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        model.generate(**prompt, do_sample=False, min_new_tokens=tokens, max_new_tokens=tokens)
        yield perf_counter() - start


def rows(pmdata, folder):
    runtimes = {"the binding": ""}
    if program := shutil.which("llama-server"):
        runtimes["`llama-server`"] = program
    for number, (runtime, program) in enumerate(runtimes.items()):
        with patch.dict(os.environ, PATH="", BALMSLAB_LLAMA_SERVER=program):
            records = embedded(paper_keys(pmdata, folder / str(number)))
        ours, peer = sum(record["result"]["seconds"] for record in records), sum(in_transformers(records))
        yield Row(
            f"SmolLM2-360M with a rationale, on {runtime}",
            f"{ours / CASES:.1f} s a case, {peer / ours:.1f} times as fast",
            f"transformers in fp32 {peer / CASES:.1f} s",
            "2 times",
            peer >= 2 * ours,
        )
