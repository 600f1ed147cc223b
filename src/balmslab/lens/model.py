"""A Hugging Face causal language model that reads streams through its input embeddings."""

import hashlib
import warnings
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from balmslab.backbones import hub
from balmslab.errors import UserError
from balmslab.lens.encoder import PatchEncoder
from balmslab.lens.recipe import Recipe
from balmslab.lens.streams import Prompt, Stream

_MARK = "PROMPT-GOES-HERE"
_UNSCORED = -100


class LensModel(nn.Module):
    """The encoder and, under LoRA, the adapters learn. The backbone's own weights never change.

    With a recipe that is ``as_text`` there is no encoder, and a stream's digits stand where its vectors would.
    """

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.tokenizer, backbone = _pretrained(recipe.backbone, self.device)
        snapshot = hub.cached(recipe.backbone)
        self.revision = snapshot.name if snapshot else ""  # a folder of the user's has none
        self._context: int | None = getattr(backbone.config, "max_position_embeddings", None)
        self._before, self._after = self._frame(recipe.chat)
        torch.manual_seed(recipe.seed)
        self.backbone = _adapted(backbone.requires_grad_(False), recipe.lora_rank)
        width = backbone.get_input_embeddings().weight.shape[1]
        self.encoder = None if recipe.as_text else PatchEncoder(recipe.patch, width)
        self.to(self.device).eval()  # with no dropout, a resumed training is the same as one that never stopped

    def learned(self) -> dict[str, nn.Parameter]:
        return {name: weights for name, weights in self.named_parameters() if weights.requires_grad}

    def digest(self) -> str:
        """A hash of what has been learned."""
        digest = hashlib.sha256(self.revision.encode())
        for weights in self.learned().values():
            digest.update(weights.detach().float().cpu().numpy().tobytes())
        return digest.hexdigest()[:16]

    def loss(self, prompts: Sequence[Prompt], answers: Sequence[str]) -> Tensor:
        """The mean cross-entropy of the answers' tokens."""
        inputs, targets = [], []
        for prompt, answer in zip(prompts, answers, strict=True):
            ids = [*self._ids(answer), self.tokenizer.eos_token_id]
            asked = self._spliced(prompt, room=len(ids))
            inputs.append(torch.cat([asked, self._embedded(ids[:-1])]))
            targets.append(torch.tensor([_UNSCORED] * (len(asked) - 1) + ids, device=self.device))
        wanted = pad_sequence(targets, batch_first=True, padding_value=_UNSCORED)
        scored = wanted != _UNSCORED
        # The output layer is much of a small model's work, so it is given the answers' positions alone.
        head = self.backbone.get_output_embeddings()
        with head.register_forward_pre_hook(lambda _, hidden: (hidden[0][scored][None],)):
            # Padding comes last, where causal attention hides it with no mask.
            logits = self.backbone(inputs_embeds=pad_sequence(inputs, batch_first=True), use_cache=False).logits
        return nn.functional.cross_entropy(logits[0].float(), wanted[scored])

    @torch.no_grad()
    def generate(self, prompts: Sequence[Prompt], most_tokens: int) -> list[str]:
        """Greedy answers."""
        inputs, stop = [self._spliced(prompt, room=most_tokens) for prompt in prompts], self.tokenizer.eos_token_id
        seen = [torch.ones(len(each), dtype=torch.long, device=self.device) for each in inputs]
        written = self.backbone.generate(
            inputs_embeds=pad_sequence(inputs, batch_first=True, padding_side="left"),
            attention_mask=pad_sequence(seen, batch_first=True, padding_side="left"),
            max_new_tokens=most_tokens,
            eos_token_id=stop,
            pad_token_id=stop,
        )
        return [text.strip() for text in self.tokenizer.batch_decode(written, skip_special_tokens=True)]

    def embed(self, text: str) -> Tensor:
        """The backbone's embedding of each of a text's tokens."""
        return self._embedded(self._ids(text))

    def count(self, *parts: str | Stream) -> int:
        """How many places in the context these texts and streams take."""
        return sum(
            part.vectors(self.encoder.patch) if self.encoder and isinstance(part, Stream) else len(self._ids(part))
            for part in parts
        )

    def prompt_tokens(self, prompt: Prompt) -> int:
        return len(self._before) + self.count(*prompt.parts()) + len(self._after)

    def _spliced(self, prompt: Prompt, room: int) -> Tensor:
        parts = [
            self.encoder(part) if self.encoder and isinstance(part, Stream) else self._embedded(self._ids(part))
            for part in prompt.parts()
        ]
        before, after = self._embedded(self._before), self._embedded(self._after)
        whole = torch.cat([before, *(part.to(before.dtype) for part in parts), after])
        if self._context and len(whole) + room > self._context:
            remedy = "a larger `lens_patch`" if self.encoder else "no `lens_text_tuned`"
            raise UserError(
                f"A LENS prompt and its answer take {len(whole) + room:,} tokens, and the backbone holds "
                f"{self._context:,}. Use fewer `channels` or `lens_hours`, or {remedy}."
            )
        return whole

    def _ids(self, part: str | Stream) -> list[int]:
        """A channel or item named like a control token stays text."""
        text = part if isinstance(part, str) else part.digits
        return self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)

    def _embedded(self, ids: list[int]) -> Tensor:
        return self.backbone.get_input_embeddings()(torch.tensor(ids, dtype=torch.long, device=self.device))

    def _frame(self, chat: bool) -> tuple[list[int], list[int]]:
        """The tokens that come before and after every prompt."""
        tokenizer = self.tokenizer
        if not (chat and tokenizer.chat_template):
            return [] if tokenizer.bos_token_id is None else [tokenizer.bos_token_id], self._ids("\n")
        turn = [{"role": "user", "content": _MARK}]
        template = tokenizer.apply_chat_template(turn, tokenize=False, add_generation_prompt=True)
        before, _, after = template.partition(_MARK)
        return tokenizer.encode(before, add_special_tokens=False), tokenizer.encode(after, add_special_tokens=False)


def _pretrained(name: str, device: torch.device) -> tuple[Any, Any]:
    transformers.logging.disable_progress_bar()
    half = device.type == "cuda" and torch.cuda.is_bf16_supported()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        backbone: Any = transformers.AutoModelForCausalLM.from_pretrained(
            name, dtype=torch.bfloat16 if half else torch.float32, trust_remote_code=False
        )
    except Exception as error:  # the hub's client and the loaders raise from several unrelated families
        cause = next((line for line in str(error).splitlines() if line.strip()), type(error).__name__)
        raise UserError(
            f"`lens_backbone` is {name}, which cannot be loaded as a causal language model: {cause}"
        ) from error
    if tokenizer.eos_token_id is None:
        raise UserError(f"`lens_backbone` is {name}, whose tokenizer has no token to end an answer with.")
    backbone.generation_config = transformers.GenerationConfig(do_sample=False)  # a model's own may penalise repeats
    return tokenizer, backbone


def _adapted(backbone: Any, rank: int) -> Any:
    if not rank:
        return backbone
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "fan_in_fan_out")  # peft sets it right by itself for GPT-2's layers
        return get_peft_model(backbone, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear"))
