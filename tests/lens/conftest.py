import string

import pytest

from balmslab import Run

SHAPES = {"dataset": "balmslab.lens.shapes:read", "sim_people": 10, "sim_days": 28, "lookback": 7}
_WORDS = (
    "Stress Mood problems were minimal mild moderate severe Overall they Sleep duration Steps every min How did feel"
    " was their stress mood averaged rose fell showed no clear trend over the window peaked on day had missing"
    " days and It Describe it one two three four five six seven eight nine"
)


@pytest.fixture(scope="session")
def tiny_backbone(tmp_path_factory):
    """Gives the folder of an untrained model of some 50,000 weights, with a tokenizer that knows the templates."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    pytest.importorskip("peft")
    from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers

    torch.set_num_threads(1)
    pieces = ["<end>", "<unknown>", *string.printable, *(gap + word for word in _WORDS.split() for gap in ("", " "))]
    core = Tokenizer(models.WordLevel({piece: i for i, piece in enumerate(dict.fromkeys(pieces))}, "<unknown>"))
    core.pre_tokenizer, core.decoder = pre_tokenizers.Split(Regex(r" ?[A-Za-z]+|."), "isolated"), decoders.Fuse()
    template = "<end>{{ messages[0].content }}<end>"
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<end>", chat_template=template)
    shared = {"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 0, "initializer_range": 0.15}
    size = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4, "max_position_embeddings": 256}

    def folder(family="llama"):
        path = tmp_path_factory.getbasetemp() / family
        if not path.exists():
            torch.manual_seed(0)
            wide = {"intermediate_size": 64} if family == "llama" else {}
            config = transformers.AutoConfig.for_model(family, **shared, **size, **wide)
            transformers.AutoModelForCausalLM.from_config(config).save_pretrained(path)
            tokenizer.save_pretrained(path)
        return str(path)

    return folder


@pytest.fixture
def shapes_run(tmp_path):
    """Gives a run on a small cohort with the effect in its shapes, with any keys changed."""

    def make(**keys):
        return Run(**(SHAPES | {"baselines": [], "lens_bertscore": None, "out": tmp_path / "run"} | keys))

    return make


@pytest.fixture
def lens_run(shapes_run, tiny_backbone):
    """As ``shapes_run``, with lens as its agent, trained for a few steps on the tiny backbone."""

    def make(**keys):
        lens = {"agents": ["lens"], "lens_backbone": tiny_backbone(), "lens_steps": [2, 4], "lens_patch": 16}
        return shapes_run(**(lens | keys))

    return make
