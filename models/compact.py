"""The default back end: small cross-encoders and a small encoder-decoder, on the user's machine."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cellsight.models.backend import (
    RANKING_ADAPTERS,
    Adapter,
    Judgement,
    Marked,
    Passage,
    Prompt,
    RankingAdapter,
    Reply,
    WritingAdapter,
)
from cellsight.models.bundle import Manifest
from cellsight.models.starting import collector_paused

# The base models whose answers have been measured in 8 bits. Any other runs in torch.
_QUANTISED = {"cross-encoder/ms-marco-MiniLM-L6-v2", "cross-encoder/ms-marco-electra-base", "google/flan-t5-small"}


class CompactBackend:
    """Each adapter is folded into its own copy of the backbone on first use, so no call switches adapters."""

    def __init__(self, folder: Path, manifest: Manifest, device: str | None = None) -> None:
        self._folder, self._manifest, self._device = folder, manifest, device
        self._networks: dict[Adapter, Any] = {}
        self._loading = threading.Lock()

    @collector_paused()
    def _load(self, adapter: Adapter) -> Any:
        # These imports are slow, and bad input and plain reading should not wait for them.
        from cellsight.models.hub import model_folder

        names = {key: record.base_model for key, record in self._manifest.adapters.items()}
        # All at once, so that a machine that has answered one question can answer any without a network.
        bases = {name: model_folder(name) for name in names.values() if name in _QUANTISED}
        name, folder, ranks = names[adapter], self._folder / adapter, adapter in RANKING_ADAPTERS
        if self._device in (None, "cpu") and name in bases:
            from cellsight.models.quantised.ranker import QuantisedRanker
            from cellsight.models.quantised.writer import QuantisedWriter

            return (QuantisedRanker if ranks else QuantisedWriter)(bases[name], folder)
        from cellsight.models import loading, ranker, writer

        kind: Any = ranker.Ranker if ranks else writer.Writer
        return loading.load_adapted(kind, name, folder, *loading.choose_device(self._device))

    def _network(self, adapter: Adapter) -> Any:
        if adapter not in self._networks:
            with self._loading:
                if adapter not in self._networks:
                    self._networks[adapter] = self._load(adapter)
        return self._networks[adapter]

    def rank(self, node: RankingAdapter, question: Marked, passages: Sequence[Passage]) -> list[Judgement]:
        return self._network(node).rank(question, passages)

    def write(self, node: WritingAdapter, prompts: Sequence[Prompt], count: int) -> list[list[Reply]]:
        return [self._network(node).write(prompt, count) for prompt in prompts]
