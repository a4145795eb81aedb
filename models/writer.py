"""The encoder-decoder in torch, for training and for a GPU. Its output layer holds the program symbols alone."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from cellsight.models.backend import Prompt, Reply
from cellsight.models.beams import START, Speller, bans, search
from cellsight.models.symbols import SYMBOLS

_INDEX = {symbol: at for at, symbol in enumerate(SYMBOLS)}


class Spelled(NamedTuple):
    """A prompt and a reply, as the network takes them."""

    prompt: list[int]
    bans: np.ndarray
    fed: list[int]  # the token before each symbol of the reply
    targets: list[int]


class Writer:
    LORA_TARGETS = ("q", "k", "v", "o", "wi_0", "wi_1", "wo")
    OWN_MODULES = ("lm_head",)

    def __init__(self, backbone: str) -> None:
        self.speller = Speller(AutoTokenizer.from_pretrained(backbone).encode)
        self.network = AutoModelForSeq2SeqLM.from_pretrained(backbone, attn_implementation="eager")
        rows = self.network.lm_head.weight[list(self.speller.tokens.values())].detach()
        self.network.lm_head = nn.Linear(rows.shape[1], len(rows), bias=False)
        self.network.lm_head.weight = nn.Parameter(rows)
        self.network.config.tie_word_embeddings = False
        for module in self.network.modules():
            if type(getattr(module, "act", None)).__name__ == "NewGELUActivation":
                module.act = nn.GELU(approximate="tanh")  # the same function in one kernel

    def _read(self, network: Any, prompts: list[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        """The encoder's states and their mask."""
        ids = _padded(prompts, 0, network.device, multiple=8)
        return network.encoder(input_ids=ids, attention_mask=ids != 0).last_hidden_state, ids != 0

    def spell(self, prompt: Prompt, reply: Sequence[str]) -> Spelled:
        fed = [START, *map(self.speller.tokens.__getitem__, reply[:-1])]
        return Spelled(self.speller.encode(prompt), bans(prompt), fed, [_INDEX[symbol] for symbol in reply])

    def log_probabilities(self, network: Any, pairs: Sequence[Spelled]) -> torch.Tensor:
        """Of each reply, given its prompt."""
        prompts, banned, fed, targets = map(list, zip(*pairs, strict=True))
        states, mask = self._read(network, prompts)
        decoded = network.decoder(
            input_ids=_padded(fed, 0, network.device),
            encoder_hidden_states=states,
            encoder_attention_mask=mask,
            use_cache=False,
        )
        scores = network.lm_head(decoded.last_hidden_state).float()
        scores = (scores + torch.tensor(np.stack(banned), device=network.device)[:, None]).transpose(1, 2)
        return -nn.functional.cross_entropy(scores, _padded(targets, -100, network.device), reduction="none").sum(1)

    @torch.inference_mode()
    def write(self, prompt: Prompt, count: int) -> list[Reply]:
        network, cache = self.network, None
        states, mask = self._read(network, [self.speller.encode(prompt)])

        def decoder(tokens: list[int], parents: list[int]) -> np.ndarray:
            nonlocal cache
            if cache is not None:
                cache.reorder_cache(torch.tensor(parents, device=network.device))
            decoded = network.decoder(
                input_ids=torch.tensor(tokens, device=network.device)[:, None],
                encoder_hidden_states=states.expand(len(tokens), -1, -1),
                encoder_attention_mask=mask.expand(len(tokens), -1),
                cache=cache,
                use_cache=True,
            )
            cache = decoded.cache
            return network.lm_head(decoded.last_hidden_state[:, -1]).float().cpu().numpy()

        return search(self.speller, decoder, prompt, count)


def _padded(rows: list[list[int]], filler: int, device: torch.device, multiple: int = 1) -> torch.Tensor:
    length = -(-max(map(len, rows)) // multiple) * multiple
    return torch.tensor(np.array([row + [filler] * (length - len(row)) for row in rows]), device=device)
