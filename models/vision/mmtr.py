"""MMTR's model: a CLIP tower, a two-layer projector and a Qwen2.5 language model, assembled as a LLaVA."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import (
    AutoImageProcessor,
    AutoModelForCausalLM,
    AutoTokenizer,
    CLIPVisionModel,
    LlavaConfig,
    LlavaForConditionalGeneration,
    LlavaProcessor,
)
from transformers.models.llava.modeling_llava import LlavaMultiModalProjector

from cellsight.models.loading import fetch, place, with_adapter
from cellsight.tables.errors import ModelError

_IMAGE_TOKEN = "<|image_pad|>"  # Qwen2.5's vocabulary already has it, so no embedding is added
_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{% for part in message.content %}"
    f"{{{{ part.text if part.type == 'text' else '{_IMAGE_TOKEN}' }}}}"
    "{% endfor %}<|im_end|>\n{% endfor %}<|im_start|>assistant\n\n"
)


def _load_pair(preprocessor: Any, model: Any, dtype: torch.dtype, name: str) -> tuple[Any, Any]:
    options = {"trust_remote_code": False}
    return preprocessor.from_pretrained(name, **options), model.from_pretrained(name, dtype=dtype, **options)


def assemble(language_model: str, tower: str, foundation: Sequence[Path], dtype: torch.dtype) -> tuple[Any, Any]:
    """The processor and the network, with the adapters of the first stages folded in."""
    tokenizer, language = fetch(partial(_load_pair, AutoTokenizer, AutoModelForCausalLM, dtype), language_model)
    resizer, clip = fetch(partial(_load_pair, AutoImageProcessor, CLIPVisionModel, torch.float32), tower)
    if _IMAGE_TOKEN not in tokenizer.get_vocab():
        raise ModelError(f"{language_model} has no token {_IMAGE_TOKEN}; MMTR needs a Qwen2.5 language model")
    resizer.do_center_crop = False
    processor = LlavaProcessor(
        resizer, tokenizer, clip.config.patch_size, "default", _TEMPLATE, _IMAGE_TOKEN, num_additional_image_tokens=1
    )
    config = LlavaConfig(
        vision_config=clip.config, text_config=language.config, image_token_index=processor.image_token_id
    )
    with torch.device("meta"):
        network: Any = LlavaForConditionalGeneration(config)
    network.model.vision_tower, network.model.language_model, network.lm_head = clip, language.model, language.lm_head
    network.generation_config, network.name_or_path = language.generation_config, language_model
    with torch.random.fork_rng(devices=[]):  # the same untrained projector in every process and every resumed run
        torch.manual_seed(0)
        network.model.multi_modal_projector = LlavaMultiModalProjector(config)
    for folder in foundation:  # the tower is still in fp32, where merging loses nothing
        network = with_adapter(network, folder).merge_and_unload()
    place(network, torch.device("cpu"), dtype)
    return processor, network
