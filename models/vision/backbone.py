"""A frozen image-text-to-text model with its processor. Training and inference both feed it through `inputs`."""

import hashlib
import inspect
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from cachetools import LRUCache
from PIL import Image
from torch.utils._pytree import tree_leaves
from transformers import AutoModelForImageTextToText, AutoProcessor
from transformers.modeling_outputs import BaseModelOutputWithPooling

from cellsight.models.loading import choose_device, fetch
from cellsight.models.vision.families import Sight, family_of, show
from cellsight.models.vision.mmtr import assemble
from cellsight.tables.errors import ModelError

_FEATURE_BYTES = 512_000_000
_FEATURES = ("pooler_output", "deepstack_features")  # all that the language model reads of an encoding


def _load(dtype: torch.dtype, name: str) -> tuple[Any, Any]:
    try:
        network = AutoModelForImageTextToText.from_pretrained(name, dtype=dtype, trust_remote_code=False)
    except ValueError as error:
        raise ModelError(f"{name} is not an image-text-to-text model that transformers knows") from error
    return AutoProcessor.from_pretrained(name, trust_remote_code=False), network


class Backbone:
    """With a `tower`, `name` is the language model of MMTR, and `foundation` holds its first stages."""

    def __init__(
        self, name: str, max_pixels: int, device: str | None, tower: str | None = None, foundation: Sequence[Path] = ()
    ) -> None:
        self.device, dtype = choose_device(device)
        self._processor, self.network = (
            assemble(name, tower, foundation, dtype) if tower else fetch(partial(_load, dtype), name)
        )
        self.network.name_or_path = name
        self.network.eval().requires_grad_(False)
        self.family, self._max_pixels = family_of(self.network.config.model_type), max_pixels
        self._own_projectors = tower is not None
        self._features: LRUCache[bytes, Any] = LRUCache(
            _FEATURE_BYTES, lambda features: sum(tensor.nbytes for tensor in tree_leaves(features))
        )
        if self.family == "smolvlm":  # it enlarges every picture to its full count of tiles
            resizer = self._processor.image_processor
            tile = resizer.max_image_size["longest_edge"]
            across = max(math.isqrt(max_pixels) // tile, 1)
            resizer.size, resizer.do_image_splitting = {"longest_edge": across * tile}, across > 1

    def show(self, picture: Image.Image) -> Sight:
        return show(picture, self.family, self._max_pixels)

    def inputs(self, sight: Sight, prompt: str, tower_learns: bool = False) -> dict[str, Any]:
        """The network's arguments. A picture goes through a frozen tower only the first time."""
        content = [{"type": "image", "image": sight.picture}, {"type": "text", "text": self._defused(prompt)}]
        batch = self._processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        )
        inputs = dict(batch.to(self.network.device, self.network.dtype))
        if tower_learns:
            return inputs
        key = hashlib.sha256(repr(sight.picture.size).encode() + sight.picture.tobytes()).digest()
        if (features := self._features.get(key)) is None:
            features = self._features[key] = self._encode(inputs)
        if self._own_projectors:
            projected = self.network.model.multi_modal_projector(features)
            features = BaseModelOutputWithPooling(pooler_output=tuple(projected))  # type: ignore[arg-type]
        text = {name: value for name, value in inputs.items() if not name.startswith("pixel_")}
        return text | {"mm_encoder_outputs": {"image": features}}

    def _defused(self, text: str) -> str:
        """A question or a cell may spell a control token, such as <image>."""
        for token in self._processor.tokenizer.get_added_vocab():
            text = text.replace(token, f"{token[0]} {token[1:]}") if token.startswith("<") else text
        return text

    @torch.no_grad()
    def _encode(self, inputs: dict[str, Any]) -> Any:
        model = self.network.model
        if self._own_projectors:  # so only the tower's output can be shared between adapters
            layers = model.vision_tower(inputs["pixel_values"], output_hidden_states=True).hidden_states
            return layers[model.config.vision_feature_layer][:, 1:]
        wanted = inspect.signature(model.get_image_features).parameters
        encoded = model.get_image_features(**{name: inputs[name] for name in wanted if name in inputs})
        return type(encoded)(**{name: encoded[name] for name in _FEATURES if name in encoded})

    def reply_tokens(self, reply: str) -> torch.Tensor:
        tokenizer = self._processor.tokenizer
        tokens = [*tokenizer.encode(self._defused(reply), add_special_tokens=False), tokenizer.eos_token_id]
        return torch.tensor([tokens], device=self.network.device)

    @torch.no_grad()
    def write(self, sight: Sight, prompt: str, max_tokens: int) -> str:
        """Greedy. Of a reply that runs out of tokens, the last line is dropped: "12" may be the start of "120"."""
        tokenizer, inputs = self._processor.tokenizer, self.inputs(sight, prompt)
        ends = [tokenizer.eos_token_id, *tree_leaves(self.network.generation_config.eos_token_id or [])]
        greedy = {"do_sample": False, "repetition_penalty": 1.0, "temperature": None, "top_p": None, "top_k": None}
        tokens = self.network.generate(
            **inputs, **greedy, max_new_tokens=max_tokens, eos_token_id=ends, pad_token_id=ends[0]
        )[0, inputs["input_ids"].shape[1] :]
        reply: str = tokenizer.decode(tokens, skip_special_tokens=True)
        return (reply if int(tokens[-1]) in ends else reply.rpartition("\n")[0]).strip()
