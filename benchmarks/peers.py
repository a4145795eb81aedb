"""What people use in place of cellsight, each with its makers' defaults."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import torch
from PIL import Image
from rapidocr import RapidOCR
from transformers import AutoModelForCausalLM, AutoModelForImageTextToText, AutoProcessor, AutoTokenizer

from cellsight.training.evaluation.matching import is_correct
from cellsight.training.questions import Question

VISION_MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"
TEXT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
INSTRUCTION = "Give only the answer."
_REPLY_TOKENS = 24

Peer = Callable[[Image.Image, str], str]


def _reply(model: Any, processor: Any, content: object) -> str:
    messages = [{"role": "user", "content": content}]
    inputs = processor.apply_chat_template(
        messages, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
    )
    written = model.generate(**inputs, max_new_tokens=_REPLY_TOKENS, do_sample=False)
    return processor.decode(written[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True).strip()


class Peers:
    @cached_property
    def _ocr(self) -> Any:
        return RapidOCR(params={"Global.log_level": "error"})

    @cached_property
    def _vision(self) -> tuple[Any, Any]:
        model = AutoModelForImageTextToText.from_pretrained(VISION_MODEL, dtype=torch.bfloat16)
        return model, AutoProcessor.from_pretrained(VISION_MODEL)

    @cached_property
    def _text(self) -> tuple[Any, Any]:
        model = AutoModelForCausalLM.from_pretrained(TEXT_MODEL, dtype=torch.bfloat16)
        return model, AutoTokenizer.from_pretrained(TEXT_MODEL)

    def read(self, page: Image.Image) -> str:
        """RapidOCR's text, with the pieces of a printed line side by side."""
        return self._ocr(page).to_markdown()

    def look(self, page: Image.Image, question: str) -> str:
        content = [{"type": "image", "image": page}, {"type": "text", "text": f"{question} {INSTRUCTION}"}]
        return _reply(*self._vision, content)

    def read_and_ask(self, page: Image.Image, question: str) -> str:
        return _reply(*self._text, f"{self.read(page)}\n\n{question} {INSTRUCTION}")


def holds_the_answer(reply: str, row: Question) -> bool:
    """Generous to a reply in prose: any run of its words may be the answer, or each part of a list."""
    words = [word.strip(",;:") for word in reply.split()]
    runs = [" ".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1)]
    parts = row.answer if isinstance(row.answer, list) else [row.answer]
    return all(any(is_correct(run, part, row.question, row.kind) for run in runs) for part in parts)
