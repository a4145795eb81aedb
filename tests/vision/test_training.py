import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import psutil
import pytest
import torch
from peft import PeftModel
from pictures import QUESTION, draw_table
from safetensors.torch import load_file
from transformers import AutoModelForImageTextToText

from cellsight import Agent, InputError, ModelError
from cellsight.apps.cli import main
from cellsight.models.backend import NODES
from cellsight.models.bundle import WEIGHTS
from cellsight.models.vision.bundle import read_vision_manifest
from cellsight.models.vision.local import LocalBackend
from cellsight.training import trainer
from cellsight.training.vision.config import load_recipe
from cellsight.training.vision.recipe import train

SHORT = "steps = 6\nbatch_size = 2\nrank = 4\nalpha = 8\nlearning_rate = 5e-3\nmax_pixels = 16384\n"
TOKENS = 12
LANGUAGE, TOWER, PROJECTOR = "language_model LoRA", "vision_tower LoRA", "multi_modal_projector"
CHANGED = {
    "tablevision": {stage: {LANGUAGE} for stage in (*NODES, "direct")},
    "mmtr": {
        "align_captions": {PROJECTOR},
        "align_tables": {PROJECTOR},
        "tower": {TOWER, PROJECTOR},
        "reason": {LANGUAGE, PROJECTOR},
        "reflect": {LANGUAGE, PROJECTOR},
    },
}


def part_of(name):
    return name.removeprefix("base_model.model.").removeprefix("model.").split(".")[0] + " LoRA" * ("lora_" in name)


def watching(seen):
    """`Trainer.fit`, noting for each stage what changed, the loss before and after, and a reply of the result."""
    fit = trainer.Trainer.fit

    def watched(self, pools, teach, checkpoint):
        lessons = [teach(source, Random(0)) for pool in pools.values() for source in pool]

        def loss():
            return sum(self.objective.losses(self.network, [lesson])[0].item() for lesson in lessons if lesson)

        weights, before = {name: weight.clone() for name, weight in self.model.named_parameters()}, loss()
        fit(self, pools, teach, checkpoint)
        changed = {part_of(name) for name, weight in self.model.named_parameters() if not weight.equal(weights[name])}
        for weight in self.weights:  # as they are saved
            weight.data = weight.data.bfloat16().to(weight.dtype)
        seen[checkpoint.stem.partition("-")[0]] = changed, before, loss(), logits(self.objective._model)

    return watched


@torch.no_grad()
def logits(backbone):
    return backbone.network(**backbone.inputs(backbone.show(draw_table()), QUESTION)).logits[0, -1]


@pytest.fixture(scope="module", params=["tablevision", "mmtr"])
def trained(request, tiny_models, rendered, tmp_path_factory):
    recipe, folder, seen = request.param, tmp_path_factory.mktemp("run"), {}
    tower = f"tower = {json.dumps(tiny_models['clip'])}" * (recipe == "mmtr")
    (folder / "short.toml").write_text(SHORT + tower)
    model = tiny_models["language" if tower else "qwen3"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trainer.Trainer, "fit", watching(seen))
        train("all", folder / "bundle", recipe, rendered, rendered / "captions.json", model, folder / "short.toml")
    return recipe, folder / "bundle", seen


def test_each_stage_changes_what_its_paper_trains_and_nothing_else(trained):
    recipe, _, seen = trained
    assert {stage: found[0] for stage, found in seen.items()} == CHANGED[recipe]


def test_the_loss_falls_in_every_stage(trained):
    assert not [stage for stage, (_, before, after, _) in trained[2].items() if not after < before]


def test_a_saved_bundle_reloads_to_the_same_output(trained, monkeypatch):
    _, bundle, seen = trained
    manifest = read_vision_manifest(bundle)
    backend = LocalBackend(manifest, bundle, "cpu", TOKENS)
    monkeypatch.setattr("cellsight.models.vision.backbone.Backbone.write", lambda backbone, *_: logits(backbone))
    adapters = [*manifest.switched, None] * 3
    with ThreadPoolExecutor(3) as pool:  # threads must not see each other's adapters
        outputs = list(pool.map(lambda adapter: backend.generate(adapter, None, ""), adapters))
    for adapter, output in zip(adapters, outputs, strict=True):
        assert [stage for stage in manifest.switched if output.equal(seen[stage][3])] == [adapter] * bool(adapter)


def test_the_trained_bundle_runs_the_graph(trained, table_file, one_reader):
    _, bundle, _ = trained
    result = Agent(read_vision_manifest(bundle).model, bundle, max_tokens=TOKENS).invoke(table_file, QUESTION)
    assert ({step.node for step in result.trace}, result.verdict) == ({"read", *NODES, "verdict"}, "unverified")
    for model, cause in (("other/model", "was trained for"), ("compact", "does not fit this model")):
        with pytest.raises(ModelError, match=cause):
            Agent(model, bundle)


def test_only_mmtrs_adapters_hold_more_than_language_lora(trained):
    recipe, bundle, _ = trained
    assert set(map(part_of, load_file(bundle / "reason" / WEIGHTS))) == CHANGED[recipe]["reason"]
    if recipe == "tablevision":
        base = AutoModelForImageTextToText.from_pretrained(read_vision_manifest(bundle).base_model)
        plain = PeftModel.from_pretrained(base, bundle / "reason")
        assert all(weight.any() for name, weight in plain.named_parameters() if "lora_B" in name)


def test_the_papers_schedules():
    config = load_recipe("mmtr")["reason"].sized(2000)
    rates = [trainer.learning_rate(config, step) / 2e-5 for step in (14, 29, 515, 999)]
    assert (config.steps, rates) == (1000, pytest.approx([0.5, 1, 0.5, 0], abs=1e-4))
    assert load_recipe("tablevision")["locate"].sized(5498).steps == 344


@pytest.mark.parametrize(
    ("stage", "settings", "cause"),
    [
        ("locate", "", "has no stage 'locate'"),
        ("all", "", "--captions"),
        ("reason", "[stages.direct]\nrank = 2", "has no stage direct"),
        ("reason", "mixture = { poetry = 1 }", "mixture"),
    ],
)
def test_a_run_that_cannot_work_is_refused_before_a_model_loads(stage, settings, cause, rendered, tmp_path):
    (tmp_path / "own.toml").write_text(settings)
    with pytest.raises(InputError, match=cause):
        train(stage, tmp_path / "bundle", "mmtr", rendered, config=tmp_path / "own.toml")


def test_a_stage_needs_those_that_it_builds_on(rendered, tmp_path):
    with pytest.raises(ModelError, match="no adapter for align_captions, align_tables, tower"):
        train("reason", tmp_path, "mmtr", rendered)


def test_two_processes_killed_and_resumed_learn_what_one_does(tiny_models, rendered, tmp_path):
    (tmp_path / "own.toml").write_text(SHORT.replace("steps = 6", "steps = 80"))
    options = ["train", "locate", "--recipe", "tablevision", "--model", tiny_models["qwen3"], "--device", "cpu"]
    options += ["--data", str(rendered), "--config", str(tmp_path / "own.toml"), "--output"]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--local-addr", "127.0.0.1"]
    launcher += ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0", "-m", "cellsight"]
    command, environment = [*launcher, *options, str(tmp_path / "two")], os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    first = psutil.Popen(command, env=environment)
    while not list(tmp_path.glob("two/work/*/*.pt")):
        assert first.poll() is None
        time.sleep(0.02)
    for process in (*first.children(recursive=True), first):
        process.send_signal(signal.SIGKILL)
    first.wait()
    assert not (tmp_path / "two" / "locate").exists()
    resumed = subprocess.run(command, env=environment, capture_output=True, text=True, check=True, timeout=600)
    assert (" 50/80" in resumed.stderr, " 0/80" in resumed.stderr) == (True, False)
    assert main([*options, str(tmp_path / "one")]) == 0
    one, two = (load_file(tmp_path / name / "locate" / WEIGHTS) for name in ("one", "two"))
    torch.testing.assert_close(one, two, atol=0.02, rtol=0)
