"""One training job: a corpus in, a bundle out."""

import hashlib
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from cellsight.models.backend import RANKING_ADAPTERS, Adapter
from cellsight.models.bundle import MANIFEST, WEIGHTS, AdapterRecord, Manifest, read_manifest
from cellsight.models.compact import CompactBackend
from cellsight.training.config import Config
from cellsight.training.corpus import LICENCES, Corpus, Pools
from cellsight.training.mining import Case, attempt_all, locate_all, mine
from cellsight.training.objectives import Ranking, Writing
from cellsight.training.trainer import Objective, Source, Trainer, processes


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]


@dataclass(frozen=True)
class Job:
    corpus: Corpus
    bundle: Path
    work: Path  # checkpoints and mined examples; not part of the bundle
    device: str | None = None
    base: Path | None = None  # a bundle to fine-tune; `bundle` starts as a copy of it

    def manifest(self) -> Manifest:
        return read_manifest(self.bundle, needed=()) if (self.bundle / MANIFEST).exists() else Manifest()

    def backend(self, *needed: Adapter) -> CompactBackend:
        return CompactBackend(self.bundle, read_manifest(self.bundle, needed), self.device)

    def cases(self, pools: Pools, counts: Mapping[str, int], attempt: bool = True) -> dict[str, list[Case]]:
        """A sample of each source, with where the bundle looks and, if `attempt`, what it writes."""
        first_pass: tuple[Adapter, ...] = ("locate", "crop_verify", "reason") if attempt else ("locate", "crop_verify")
        run = partial(attempt_all if attempt else locate_all, self.backend(*first_pass))
        version = _digest(b"".join((self.bundle / node / WEIGHTS).read_bytes() for node in first_pass))
        cases = {}
        for name, count in counts.items():
            if pool := pools.get(name):
                sample = random.Random(0).sample(pool, len(pool))[:count]
                with processes(self.device).main_process_first():  # the others then find its file
                    cases[name] = mine(run, sample, self.work / f"mined-{name}-{version}.pickle")
        return cases

    def train(
        self,
        node: Adapter,
        config: Config,
        teach: Callable[[Source, random.Random], Any],
        pools: Mapping[str, Sequence[Source]],
        validation: Mapping[str, Sequence[Source]],
    ) -> dict[str, float]:
        """Trains or resumes a node's adapter, adds it to the bundle, and returns its validation scores."""
        objective: Objective[Any] = (Ranking if node in RANKING_ADAPTERS else Writing)(config.base_model)
        trainer = Trainer(objective, config, self._starting_point(node, config), self.device)
        trainer.fit(pools, teach, self.work / f"{node}-{config.run_name}.pt")
        scores = trainer.validate(validation, teach)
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

    def _starting_point(self, node: Adapter, config: Config) -> Path | None:
        if self.base and (self.base / node).is_dir():
            return self.base / node
        if config.start_from:
            read_manifest(self.bundle, needed=(config.start_from,))
            return self.bundle / config.start_from
        return None
