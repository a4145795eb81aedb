"""From rendered trajectories to a vision model's bundle, a stage at a time."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from random import Random
from typing import Any

from cellsight.models.backend import Stage
from cellsight.models.bundle import MANIFEST, AdapterRecord, require_adapters
from cellsight.models.vision.bundle import VisionManifest, read_vision_manifest
from cellsight.models.vision.local import require_extra
from cellsight.nodes.vision.instructions import POOLS
from cellsight.tables.errors import InputError
from cellsight.training.corpus import LICENCES, Corpus, Pools
from cellsight.training.duplicates import without_duplicates
from cellsight.training.folders import require_run_folder, work_folder
from cellsight.training.trainer import Trainer
from cellsight.training.vision.config import StageConfig, load_recipe
from cellsight.training.vision.data import TAUGHT_NAME, TEACHER, Caption, read_captions, read_rendered
from cellsight.training.vision.lessons import teach

Subjects = dict[str, list[tuple[str, Any]]]

_CREDITS = LICENCES | {TEACHER: "written by a served model, and checked by execution"}


def _subjects(config: StageConfig, pools: Pools, captions: Sequence[Caption]) -> Subjects:
    examples = [example for pool in pools.values() for example in pool]
    special: Mapping[str, Sequence[Any]] = {
        "captions": captions,
        "descriptions": list({example.table_id: example for example in examples}.values()),
    }
    return {subject: [(subject, source) for source in special.get(subject, examples)] for subject in config.mixture}


class _Run:
    def __init__(self, corpus: Corpus, captions: list[Caption], bundle: Path, work: Path, device: str | None) -> None:
        from cellsight.models.vision.backbone import Backbone

        self.corpus, self.captions, self.bundle, self.work, self.device = corpus, captions, bundle, work, device
        self._backbone = lru_cache(maxsize=1)(Backbone)  # stages on one foundation share its encoded pictures

    def train(self, stage: Stage, config: StageConfig, foundation: list[Stage]) -> dict[str, float]:
        """Trains or resumes an adapter over the `foundation` stages, and adds it to the bundle."""
        from cellsight.training.vision.objective import Replying

        model = {"base_model": config.base_model, "tower": config.tower, "max_pixels": config.max_pixels}
        earlier = read_vision_manifest(self.bundle) if (self.bundle / MANIFEST).exists() else None
        if earlier and earlier.model_dump(include=set(model)) != model:
            raise InputError(f"{self.bundle} holds adapters for another model or pixel budget; choose a new folder")
        needed = [*foundation, *filter(None, [config.start_from])]
        require_adapters(self.bundle, needed, earlier.adapters if earlier else ())
        folded = tuple(self.bundle / name for name in foundation)
        backbone = self._backbone(config.base_model, config.max_pixels, self.device, config.tower, folded)

        pools = _subjects(config, self.corpus.solved, self.captions)
        start = config.start_from and self.bundle / config.start_from
        sized = config.sized(sum(map(len, pools.values())))
        trainer, lessons = Trainer(Replying(backbone, config), sized, start, self.device), partial(teach, backbone.show)
        trainer.fit(pools, lessons, self.work / f"{stage}-{config.run_name}.pt")
        held_out = _subjects(config, self.corpus.held_out, ())
        sample = {name: Random(0).sample(pool, min(len(pool), config.validated)) for name, pool in held_out.items()}
        scores = trainer.validate(sample, lessons)

        manifest = earlier or VisionManifest.model_validate(model | {"family": backbone.family})
        sources = {"captions": LICENCES["own"]} if "captions" in config.mixture else self._credits()
        settings = sized.model_dump(exclude={"base_model"})
        manifest.adapters[stage] = AdapterRecord(
            base_model=config.base_model, data=sources, settings=settings, scores=scores
        )
        if config.trains == "language":
            manifest.tasks |= {task: stage for task in POOLS if task in config.mixture}
        elif stage not in manifest.foundation:
            manifest.foundation.append(stage)
        trainer.save(self.bundle, stage, manifest)
        trainer.model.unload()
        if config.tower:  # unloading leaves the trained projector in place
            self._backbone.cache_clear()
        return scores

    def _credits(self) -> dict[str, str]:
        return {name: _CREDITS.get(name, LICENCES["own"]) for name in self.corpus.solved}


def train(
    stage: str,
    output: Path,
    recipe: str,
    data: Path | None,
    captions: Path | None = None,
    model: str | None = None,
    config: Path | None = None,
    device: str | None = None,
    exclude: Sequence[Path] = (),
) -> dict[str, dict[str, float]]:
    """Runs one stage of a recipe, or "all", and returns each one's held-out scores. Run it again to resume."""
    require_extra()
    configs = load_recipe(recipe, config, model)
    chosen = [name for name in configs if stage in (name, "all")]
    if not chosen:
        raise InputError(f"the recipe {recipe} has no stage {stage!r}, only {', '.join(configs)}")
    if not data:
        raise InputError("name a folder of rendered trajectories with --data")
    if not captions and any("captions" in configs[name].mixture for name in chosen):
        raise InputError("this stage needs captions in LLaVA's format: name their file with --captions")
    require_run_folder(output)
    corpus = Corpus.of(without_duplicates(read_rendered(data), exclude))
    work = work_folder(output, data / TAUGHT_NAME, data, *exclude)
    work.mkdir(parents=True, exist_ok=True)
    run = _Run(corpus, read_captions(captions) if captions else [], output, work, device)
    order = list(configs)
    return {
        name: run.train(name, configs[name], [s for s in order[: order.index(name)] if configs[s].trains != "language"])
        for name in chosen
    }
