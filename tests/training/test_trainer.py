import json
import math
import random

import pytest
import torch
from pictures import LOOKUPS, QUESTION

from cellsight import Agent, InputError
from cellsight.models.backend import NODES
from cellsight.models.bundle import SHIPPED, WEIGHTS, read_manifest
from cellsight.training import calibration, recipe, sources, train_locate, trainer
from cellsight.training.config import Config, load_config
from cellsight.training.corpus import Corpus
from cellsight.training.generation.generate import generate
from cellsight.training.muon import Muon
from cellsight.training.objectives import Ranking

SMALL = {"steps": 6, "batch_size": 4, "warmup_steps": 1, "rank": 4, "mixture": {"school": 1}}
CONFIG = load_config("locate").model_copy(update=SMALL)


@pytest.fixture(scope="module")
def pools():
    return {"school": [example for example in generate(30, seed=3) if example.source.startswith("school")][:4]}


@pytest.fixture(scope="module")
def teach():
    objective = Ranking(CONFIG.base_model)
    return lambda example, rng: objective.encode(train_locate.teach(example, rng))


def new_trainer():
    return trainer.Trainer(Ranking(CONFIG.base_model), CONFIG, None, "cpu")


def test_the_loss_falls_and_the_backbone_stays_frozen(pools, teach, tmp_path):
    run = new_trainer()
    lessons = [teach(example, random.Random(0)) for example in pools["school"]]
    frozen = {name: weight.clone() for name, weight in run.model.named_parameters() if not weight.requires_grad}
    before = run.objective.losses(run.network, lessons)[0].item()
    run.fit(pools, teach, tmp_path / "run.pt")
    assert run.objective.losses(run.network, lessons)[0].item() < before
    assert all(torch.equal(run.model.get_parameter(name), weight) for name, weight in frozen.items())


def test_an_interrupted_run_ends_with_the_same_weights(pools, teach, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_CHECKPOINT_EVERY", 2)
    whole = new_trainer()
    whole.fit(pools, teach, tmp_path / "whole.pt", helpers=1)
    taught = []

    def teach_until_killed(example, rng):
        taught.append(example)
        if len(taught) == 3 * CONFIG.batch_size + 1:
            raise KeyboardInterrupt
        return teach(example, rng)

    with pytest.raises(KeyboardInterrupt):
        new_trainer().fit(pools, teach_until_killed, tmp_path / "cut.pt")
    resumed = new_trainer()
    resumed.fit(pools, teach, tmp_path / "cut.pt")
    assert all(map(torch.equal, whole.masters, resumed.masters, strict=True))


def test_muon_steps_as_torchs_does():
    torch.manual_seed(0)
    ours = [torch.zeros(shape) for shape in ((4, 32), (4, 32), (32, 4))]
    theirs = [weight.clone() for weight in ours]
    optimisers = [Muon(ours), torch.optim.Muon(theirs, momentum=0.9, weight_decay=0.05, adjust_lr_fn="match_rms_adamw")]
    for _ in range(3):
        for one, other in zip(ours, theirs, strict=True):
            one.grad = other.grad = torch.randn_like(one)
        for optimiser in optimisers:
            optimiser.step()
    assert all((one - other).norm() < 0.05 * other.norm() for one, other in zip(ours, theirs, strict=True))


def test_a_checkpoint_is_named_by_the_settings_that_were_given():
    config = Config(base_model="base", rank=4, steps=6, batch_size=4, learning_rate=0.5, mixture={"school": 1})
    assert config.run_name == config.model_copy(update={"steps": 9}).run_name == "ad622488"  # as in 0.1.0
    assert config.run_name != config.model_copy(update={"optimiser": "adamw"}).run_name


def test_no_table_is_on_both_sides_of_the_split():
    corpus = Corpus.of(generate(400, seed=4))
    learnt, held = ({e.table_id for pool in pools.values() for e in pool} for pools in (corpus.solved, corpus.held_out))
    assert held
    assert not learnt & held


def test_calibration_recovers_known_odds():
    rng = random.Random(0)
    signals = [rng.uniform(-3, 3) for _ in range(4000)]
    questions = [[calibration.Candidate({"reflection": x}, rng.random() < 1 / (1 + 2.718 ** (1 - x)))] for x in signals]
    fitted = calibration.fit(questions, ["reflection"])
    assert (fitted.weights["reflection"], fitted.bias) == pytest.approx((1, -1), abs=0.15)


def test_calibration_recovers_the_odds_of_rivals():
    rng, contests = random.Random(0), []
    for _ in range(3000):
        scores = [rng.uniform(-2, 2) for _ in range(rng.randint(1, 4))]
        (winner,) = rng.choices(range(len(scores) + 1), [*(math.exp(2 * x - 1) for x in scores), 1])
        contests.append([calibration.Candidate({"reflection": x}, at == winner) for at, x in enumerate(scores)])
    fitted = calibration.fit(contests, ["reflection"])
    assert (fitted.weights["reflection"], fitted.bias) == pytest.approx((2, -1), abs=0.2)


def test_all_adapters_are_fine_tuned_on_a_users_own_files(table_file, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "_REHEARSED", 60)
    rows = [{"file": str(table_file), "question": question, "answer": answer} for question, answer in LOOKUPS.items()]
    (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "short.toml").write_text("steps = 2\nbatch_size = 4\n[mined]\nown = 6\nbusiness = 16\n")
    output = tmp_path / "bundle"
    recipe.train("all", output, questions=tmp_path / "own.jsonl", config=tmp_path / "short.toml")
    for node in NODES:
        assert (output / node / WEIGHTS).read_bytes() != (SHIPPED / node / WEIGHTS).read_bytes()
    assert "hitab" in read_manifest(output).adapters["locate"].data  # the base's credits stay
    assert Agent(adapters=output).invoke(table_file, QUESTION).answer == LOOKUPS[QUESTION]


def test_a_nodes_script_runs_on_its_own(run_python, tmp_path):
    status, _, errors = run_python("-m", "cellsight.training.train_locate", "--output", tmp_path / "bundle")
    assert status == 2 and "name the public data with --data" in errors


def test_training_never_writes_into_a_folder_of_other_things(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="something other than a training run"):
        recipe.train("locate", tmp_path, data=tmp_path)
