"""One training job: a corpus in, a bundle out."""

import hashlib
import os
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from cellsight.models.backend import RANKING_NODES, Node
from cellsight.models.bundle import MANIFEST, WEIGHTS, AdapterRecord, Manifest, read_manifest
from cellsight.tables.sessions import cores
from cellsight.training.config import Config
from cellsight.training.corpus import LICENCES, Corpus, Pools
from cellsight.training.mining import Case, attempted, located, mine
from cellsight.training.objectives import Ranking, Writing
from cellsight.training.trainer import Trainer, processes

_GPU_BATCHES = 16  # times the lessons that a CPU takes at once


@dataclass(frozen=True)
class Job:
    corpus: Corpus
    bundle: Path
    work: Path  # checkpoints and mined examples; not part of the bundle
    device: str | None = None
    base: Path | None = None  # a bundle to fine-tune; `bundle` starts as a copy of it

    def manifest(self) -> Manifest:
        return read_manifest(self.bundle, needed=()) if (self.bundle / MANIFEST).exists() else Manifest()

    def cases(self, pools: Pools, counts: Mapping[str, int], attempt: bool = True) -> dict[str, list[Case]]:
        """A sample of each source, with where the bundle looks and, if `attempt`, what it writes."""
        samples = {
            name: random.Random(0).sample(pool, len(pool))[:count]
            for name, count in counts.items()
            if (pool := pools.get(name))
        }
        cases = [Case(example) for sample in samples.values() for example in sample]
        looking: tuple[Node, ...] = ("locate", "crop_verify")
        with processes(self.device).main_process_first():  # the others then find its files
            cases = mine(located, self.bundle, cases, self._store(*looking))
            cases = mine(attempted, self.bundle, cases, self._store(*looking, "reason")) if attempt else cases
        stream = iter(cases)
        return {name: list(islice(stream, len(sample))) for name, sample in samples.items()}

    def _store(self, *adapters: Node) -> Path:
        """Where the findings of these very weights are kept."""
        read_manifest(self.bundle, adapters)
        weights = b"".join((self.bundle / adapter / WEIGHTS).read_bytes() for adapter in adapters)
        return self.work / f"mined-{hashlib.sha256(weights).hexdigest()[:8]}.pickle"

    def train[Source](
        self,
        node: Node,
        config: Config,
        teach: Callable[[Source, random.Random], Any],
        pools: Mapping[str, Sequence[Source]],
        validation: Mapping[str, Sequence[Source]],
    ) -> dict[str, float]:
        """Trains or resumes a node's adapter, adds it to the bundle, and returns its validation scores."""
        objective: Any = (Ranking if node in RANKING_NODES else Writing)(config.base_model)
        trainer = Trainer(objective, config, self._starting_point(node, config), self.device)
        on_gpu = trainer.network.device.type == "cuda"
        objective.micro_batch *= _GPU_BATCHES if on_gpu else 1

        def encoded(source: Source, rng: random.Random) -> Any:
            return (lesson := teach(source, rng)) and objective.encode(lesson)

        helpers = cores() // trainer.processes.num_processes - 1 if on_gpu and hasattr(os, "fork") else 0
        trainer.fit(pools, encoded, self.work / f"{node}-{config.run_name}.pt", max(helpers, 0))
        scores = trainer.validate(validation, encoded)
        manifest = self.manifest()
        inherited = manifest.adapters[node].data if self.base and node in manifest.adapters else {}
        manifest.adapters[node] = AdapterRecord(
            base_model=config.base_model,
            data=inherited | {name: LICENCES[name] for name in config.mixture if pools.get(name)},
            settings=config.model_dump(exclude={"base_model"}),
            scores=scores,
        )
        trainer.save(self.bundle, node, manifest)
        return scores

    def _starting_point(self, node: Node, config: Config) -> Path | None:
        if self.base and (self.base / node).is_dir():
            return self.base / node
        if config.start_from:
            read_manifest(self.bundle, needed=(config.start_from,))
            return self.bundle / config.start_from
        return None
