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


class CompactBackend:
    """Each adapter is folded into its own copy of the backbone on first use, so no call switches adapters."""

    def __init__(self, folder: Path, manifest: Manifest, device: str | None = None) -> None:
        self._folder, self._manifest, self._device = folder, manifest, device
        self._backbones: dict[str, Any] = {}
        self._networks: dict[Node, Any] = {}
        self._lock = threading.Lock()  # torch already spreads one call over the cores

    @collector_paused()
    def _merge(self, node: Node, name: str) -> None:
        # Importing torch takes seconds, which bad input and plain reading should not wait for.
        from cellsight.models import loading, ranker, writer

        placement = loading.choose_device(self._device)
        if name not in self._backbones:
            kind: Any = ranker.Ranker if node in RANKING_NODES else writer.Writer
            self._backbones[name] = loading.load_backbone(kind, name)
        self._networks[node] = loading.merged_copy(self._backbones[name].network, self._folder / node, *placement)

    def _load(self, node: Node) -> tuple[Any, Any]:
        name = self._manifest.adapters[node].base_model
        if node not in self._networks:
            self._merge(node, name)
        return self._backbones[name], self._networks[node]

    def rank(self, node: RankingNode, question: Marked, passages: Sequence[Passage]) -> list[Judgement]:
        with self._lock:
            ranker, network = self._load(node)
            return ranker.rank(network, question, passages)

    def write(self, node: WritingNode, prompts: Sequence[Prompt], count: int) -> list[list[Reply]]:
        with self._lock:
            writer, network = self._load(node)
            return writer.write(network, prompts, count)
