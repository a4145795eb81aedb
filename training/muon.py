"""Muon, with all matrices of one shape in one batch. An adapter has hundreds, and torch takes them one by one."""

from collections import defaultdict
from typing import Any

import torch


def _orthogonalised(updates: torch.Tensor, settings: dict[str, Any]) -> torch.Tensor:
    """Newton and Schulz's iteration, on the short side of each matrix."""
    if updates.shape[1] > updates.shape[2]:
        return _orthogonalised(updates.mT, settings).mT
    linear, cubic, quintic = settings["ns_coefficients"]
    updates = updates / torch.linalg.matrix_norm(updates, keepdim=True).clamp(min=settings["eps"])
    for _ in range(settings["ns_steps"]):
        gram = updates @ updates.mT
        updates = linear * updates + (cubic * gram + quintic * gram @ gram) @ updates
    return updates


class Muon(torch.optim.Muon):
    """Always with Nesterov's momentum, and with steps as large as AdamW's."""

    def __init__(self, weights: list[torch.Tensor]) -> None:
        super().__init__(weights, momentum=0.9, weight_decay=0.05, adjust_lr_fn="match_rms_adamw")

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (settings,), alike = self.param_groups, defaultdict(list)
        for weight in settings["params"]:
            if weight.grad is not None:
                alike[weight.shape].append(weight)
                if not self.state[weight]:
                    self.state[weight]["momentum_buffer"] = torch.zeros_like(weight)
        for shape, weights in alike.items():
            gradients = [weight.grad for weight in weights]
            momenta = [self.state[weight]["momentum_buffer"] for weight in weights]
            torch._foreach_lerp_(momenta, gradients, 1 - settings["momentum"])
            ahead = torch.stack(gradients).lerp(torch.stack(momenta), settings["momentum"])
            updates = _orthogonalised(ahead, settings).contiguous().unbind()
            torch._foreach_mul_(weights, 1 - settings["lr"] * settings["weight_decay"])
            torch._foreach_add_(weights, updates, alpha=-settings["lr"] * 0.2 * max(shape) ** 0.5)
