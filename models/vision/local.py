"""A vision-language model on this machine: one frozen backbone, whose adapters are switched."""

import threading
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image

from cellsight.models.backend import Stage
from cellsight.models.vision.bundle import VisionManifest
from cellsight.models.vision.families import Sight
from cellsight.tables.errors import ModelError

if TYPE_CHECKING:
    from cellsight.models.vision.backbone import Backbone


def require_extra() -> None:
    if missing := [name for name in ("cachetools", "num2words", "torchvision") if not find_spec(name)]:
        raise ModelError(f"{missing[0]} is missing; install it with: pip install 'cellsight[vision]'")


class LocalBackend:
    """Loads on first use. `bundle` is the folder of `manifest`, if that lists any adapter."""

    def __init__(self, manifest: VisionManifest, bundle: Path, device: str | None, max_tokens: int) -> None:
        require_extra()
        self._manifest, self._bundle, self._device, self._max_tokens = manifest, bundle, device, max_tokens
        self._loaded: tuple[Backbone, Any] | None = None
        self._lock = threading.Lock()  # PEFT keeps the active adapter on the model, and Qwen its positions

    def _load(self) -> tuple[Backbone, Any]:
        if self._loaded is None:
            from cellsight.models.loading import place, with_adapter
            from cellsight.models.vision.backbone import Backbone

            manifest = self._manifest
            foundation = [self._bundle / stage for stage in manifest.foundation]
            backbone = Backbone(manifest.base_model, manifest.max_pixels, self._device, manifest.tower, foundation)
            model, dtype = backbone.network, backbone.network.dtype
            for stage in manifest.switched:
                model = with_adapter(model, self._bundle / stage, stage)
            place(model.eval(), backbone.device, dtype)
            self._loaded = backbone, model
        return self._loaded

    def show(self, picture: Image.Image) -> Sight:
        with self._lock:
            backbone, _ = self._load()
        return backbone.show(picture)

    def generate(self, adapter: Stage | None, sight: Sight, prompt: str) -> str:
        with self._lock:
            backbone, model = self._load()
            if adapter:
                model.set_adapter(adapter, inference_mode=True)
            with model.disable_adapter() if self._manifest.switched and not adapter else nullcontext():
                return backbone.write(sight, prompt, self._max_tokens)
