"""The one training loop. A killed run resumes from its last checkpoint and sees the same batches."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import torch
from accelerate import PartialState
from accelerate.utils import reduce
from peft import LoraConfig, get_peft_model
from safetensors.torch import save_file
from torch.utils.data import DataLoader
from tqdm import tqdm

from cellsight.models.bundle import WEIGHTS, ManifestFile
from cellsight.models.loading import adapter_weights, choose_device, place, with_adapter
from cellsight.models.storage import replacing
from cellsight.tables.errors import InputError
from cellsight.training.config import Config
from cellsight.training.muon import Muon

_CHECKPOINT_EVERY = 50
_VALIDATION_EXAMPLES = 200


class Objective[Lesson](Protocol):
    """What a backbone learns from a lesson."""

    backbone: Any
    micro_batch: int

    def size(self, lesson: Lesson) -> int: ...

    def losses(self, network: Any, lessons: Sequence[Lesson]) -> tuple[torch.Tensor, list[bool]]:
        """The summed loss, and whether each lesson came out right."""


def schedule[Source](pools: Mapping[str, Sequence[Source]], config: Config) -> list[Source]:
    """Every step's examples, in the mixture's shares. A source repeats only once it has been used up."""
    shares = {name: share for name, share in config.mixture.items() if pools.get(name)}
    if not shares:
        raise InputError(f"there are no examples from any of {', '.join(config.mixture)}")
    rng = random.Random(config.seed)
    queues: dict[str, list[Source]] = {name: [] for name in shares}
    order = []
    for _ in range(config.steps * config.batch_size):
        (name,) = rng.choices(list(shares), list(shares.values()))
        if not queues[name]:
            queues[name] = rng.sample(pools[name], len(pools[name]))
        order.append(queues[name].pop())
    return order


@dataclass(frozen=True)
class _Course:
    """The lessons of each step, whichever process asks for them."""

    order: Sequence[Any]
    teach: Callable[[Any, random.Random], Any]
    config: Config

    def __getitem__(self, step: int) -> list[Any]:
        rng, size = random.Random(f"{self.config.seed}/{step}"), self.config.batch_size
        return [self.teach(example, rng) for example in self.order[step * size : (step + 1) * size]]


def learning_rate(config: Config, step: int) -> float:
    warmup = (step + 1) / max(config.warmup_steps, 1)
    decay = (config.steps - step) / max(config.steps * config.decay_share, 1)
    if config.decay == "cosine":
        decay = (1 - math.cos(math.pi * min(decay, 1))) / 2
    return config.learning_rate * min(warmup, decay, 1)


def processes(device: str | None) -> Any:
    """Those that `accelerate launch` or `torchrun` started for this run, or else this one alone."""
    return PartialState(cpu=choose_device(device)[0].type == "cpu")


def _optimisers(masters: dict[str, torch.Tensor], config: Config) -> list[torch.optim.Optimizer]:
    if config.optimiser == "adamw":
        return [torch.optim.AdamW(masters.values(), weight_decay=0.0)]
    low_rank, others = ([m for name, m in masters.items() if ("lora_" in name) == side] for side in (True, False))
    # Muon learns more from each example than AdamW does, and examples are what a CPU runs short of.
    adamw = partial(torch.optim.AdamW, betas=(0.9, 0.98))
    return [make(weights) for make, weights in ((Muon, low_rank), (adamw, others)) if weights]


class Trainer:
    """Computes in the device's fast type, and keeps fp32 copies of the adapter's weights for the optimiser.

    Several processes each take a share of every batch and add up their gradients. Only the first writes files.
    """

    def __init__(self, objective: Objective[Any], config: Config, start: Path | None, device: str | None) -> None:
        self.objective, self.config = objective, config
        self.processes = processes(device)
        backbone, targets = objective.backbone, objective.backbone.LORA_TARGETS
        torch.manual_seed(config.seed)
        lora = LoraConfig(
            r=config.rank,
            lora_alpha=config.alpha or 2 * config.rank,
            lora_dropout=config.dropout,
            target_modules=targets if isinstance(targets, str) else list(targets),
            modules_to_save=list(backbone.OWN_MODULES) or None,
        )
        self.model: Any = with_adapter(backbone.network, start) if start else get_peft_model(backbone.network, lora)
        chosen, dtype = choose_device(device)
        place(self.model, self.processes.device if self.processes.use_distributed else chosen, dtype)
        self.model.eval()  # no dropout in the backbone: it costs time, and a run sees few epochs
        self._dropouts = torch.nn.ModuleList(m for name, m in self.model.named_modules() if "lora_dropout" in name)
        self.network: Any = self.model.get_base_model()
        named = {name: weight for name, weight in self.model.named_parameters() if weight.requires_grad}
        masters = {name: weight.detach().float().clone() for name, weight in named.items()}
        self.weights, self.masters = list(named.values()), list(masters.values())
        self.optimisers = _optimisers(masters, config)

    def fit[Source](
        self,
        pools: Mapping[str, Sequence[Source]],
        teach: Callable[[Source, random.Random], Any],
        checkpoint: Path,
        helpers: int = 0,
    ) -> None:
        """`teach` turns an example into a lesson, or into None to skip it. `helpers` are processes that run it."""
        config, first = self.config, self._resume(checkpoint)
        leads, steps = self.processes.is_main_process, range(first, config.steps)
        course: Any = _Course(schedule(pools, config), teach, config)
        start = "fork" if helpers else None  # the corpus is too large to send
        batches = DataLoader(
            course, None, sampler=steps, num_workers=helpers, collate_fn=list, multiprocessing_context=start
        )
        progress = tqdm(batches, checkpoint.stem, config.steps, initial=first, mininterval=2, disable=not leads)
        self._dropouts.train()
        smoothed = None
        for step, lessons in enumerate(progress, first):
            # By step, so that a resumed run drops out the same units.
            torch.manual_seed(config.seed + step * self.processes.num_processes + self.processes.process_index)
            loss = self._step(lessons, learning_rate(config, step))
            smoothed = loss if smoothed is None else 0.98 * smoothed + 0.02 * loss
            progress.set_postfix(loss=f"{smoothed:.3f}", refresh=False)
            if leads and ((step + 1) % _CHECKPOINT_EVERY == 0 or step + 1 == config.steps):
                optimisers = [optimiser.state_dict() for optimiser in self.optimisers]
                state = {"step": step + 1, "masters": self.masters, "optimisers": optimisers}
                with replacing(checkpoint) as draft:
                    torch.save(state, draft)
        self._dropouts.eval()

    def _resume(self, checkpoint: Path) -> int:
        if not checkpoint.exists():
            return 0
        state = torch.load(checkpoint, map_location=self.network.device)
        for optimiser, saved in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        for master, saved in zip(self.masters, state["masters"], strict=True):
            master.copy_(saved)
        self._publish()
        return int(state["step"])

    def _micro_batches(self, lessons: list[Any]) -> list[list[Any]]:
        """Lessons of like length together, so that little is padding."""
        ordered, size = sorted(filter(None, lessons), key=self.objective.size), self.objective.micro_batch
        return [ordered[start : start + size] for start in range(0, len(ordered), size)]

    def _step(self, lessons: list[Any], rate: float) -> float:
        total, count = 0.0, self.processes.num_processes
        for batch in self._micro_batches(lessons[self.processes.process_index :: count]):
            loss = self.objective.losses(self.network, batch)[0] / len(lessons)
            loss.backward()
            total += loss.item()
        for weight, master in zip(self.weights, self.masters, strict=True):
            master.grad, weight.grad = None if weight.grad is None else weight.grad.float(), None
        if count > 1:
            self._add_up_gradients()
        torch.nn.utils.clip_grad_norm_(self.masters, 1.0)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        self._publish()
        return total * count

    def _add_up_gradients(self) -> None:
        own = [torch.zeros_like(master) if master.grad is None else master.grad for master in self.masters]
        summed = reduce(torch.nn.utils.parameters_to_vector(own), "sum").split([part.numel() for part in own])
        for master, gradient in zip(self.masters, summed, strict=True):
            master.grad = gradient.view_as(master)

    @torch.no_grad()
    def _publish(self) -> None:
        torch._foreach_copy_(self.weights, self.masters)

    @torch.no_grad()
    def validate[Source](
        self, pools: Mapping[str, Sequence[Source]], teach: Callable[[Source, random.Random], Any]
    ) -> dict[str, float]:
        """The share of held-out lessons that come out right, by source."""
        scores = {}
        for name, pool in pools.items():
            rng = random.Random(0)
            lessons = [teach(example, rng) for example in rng.sample(pool, min(len(pool), _VALIDATION_EXAMPLES))]
            batches = self._micro_batches(lessons)
            if right := [flag for batch in batches for flag in self.objective.losses(self.network, batch)[1]]:
                scores[name] = round(sum(right) / len(right), 3)
        return scores

    def save(self, bundle: Path, name: str, manifest: ManifestFile) -> None:
        """Writes the adapter into the bundle, and then the manifest that lists it."""
        self.processes.wait_for_everyone()
        if self.processes.is_main_process:
            lora = self.model.peft_config["default"]
            if not isinstance(lora.target_modules, str):
                lora.target_modules = sorted(lora.target_modules)
            lora.save_pretrained(str(bundle / name))
            weights = {key: tensor.to("cpu", torch.bfloat16) for key, tensor in adapter_weights(self.model).items()}
            save_file(weights, bundle / name / WEIGHTS)
            manifest.save(bundle)
        self.processes.wait_for_everyone()
