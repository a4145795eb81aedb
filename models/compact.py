"""The default back end: a small cross-encoder and a small encoder-decoder, on the user's machine."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cellsight.models.backend import (
    RANKING_NODES,
    Judgement,
    Marked,
    Node,
    Passage,
    Prompt,
    RankingNode,
    Reply,
    WritingNode,
)
from cellsight.models.bundle import Manifest
from cellsight.models.starting import collector_paused

# The base models whose answers have been measured in 8 bits. Any other runs in torch.
_QUANTISED = {"cross-encoder/ms-marco-MiniLM-L6-v2", "google/flan-t5-small"}


class CompactBackend:
    """Each adapter is folded into its own copy of the backbone on first use, so no call switches adapters."""

    def __init__(self, folder: Path, manifest: Manifest, device: str | None = None) -> None:
        self._folder, self._manifest, self._device = folder, manifest, device
        self._networks: dict[Node, Any] = {}
        self._loading = threading.Lock()

    @collector_paused()
    def _load(self, node: Node) -> Any:
        name, adapter, ranks = self._manifest.adapters[node].base_model, self._folder / node, node in RANKING_NODES
        # These imports are slow, and bad input and plain reading should not wait for them.
        if self._device in (None, "cpu") and name in _QUANTISED:
            from cellsight.models.hub import model_folder
            from cellsight.models.quantised.ranker import QuantisedRanker
            from cellsight.models.quantised.writer import QuantisedWriter

            return (QuantisedRanker if ranks else QuantisedWriter)(model_folder(name), adapter)
        from cellsight.models import loading, ranker, writer

        kind: Any = ranker.Ranker if ranks else writer.Writer
        return loading.load_adapted(kind, name, adapter, *loading.choose_device(self._device))

    def _network(self, node: Node) -> Any:
        if node not in self._networks:
            with self._loading:
                if node not in self._networks:
                    self._networks[node] = self._load(node)
        return self._networks[node]

    def rank(self, node: RankingNode, question: Marked, passages: Sequence[Passage]) -> list[Judgement]:
        return self._network(node).rank(question, passages)

    def write(self, node: WritingNode, prompts: Sequence[Prompt], count: int) -> list[list[Reply]]:
        return [self._network(node).write(prompt, count) for prompt in prompts]
