import json
import shutil

import pytest
from safetensors.torch import load_file, save_file

from cellsight import Agent, ModelError
from cellsight.models.backend import NODES
from cellsight.models.bundle import MANIFEST, SHIPPED, WEIGHTS, read_manifest


@pytest.fixture
def bundle(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "bundle")


def test_the_shipped_bundle_records_its_origin_and_holds_no_pickles():
    manifest = read_manifest(SHIPPED)
    assert set(manifest.adapters) == set(NODES)
    assert all(record.data and record.settings and record.scores for record in manifest.adapters.values())
    assert {path.suffix for path in SHIPPED.rglob("*") if path.is_file()} == {".json", ".safetensors"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "format_version"),
        ({"model": "other"}, "model"),
        ({"symbols": ["at"]}, "another program language"),
        ({"adapters": {}}, "no adapter for locate"),
        ({"calibration": {"weights": {"luck": 1}}}, "calibration"),
    ],
)
def test_a_manifest_that_does_not_fit_is_refused(bundle, change, cause):
    (bundle / MANIFEST).write_text(json.dumps(json.loads((bundle / MANIFEST).read_text()) | change))
    with pytest.raises(ModelError, match=cause):
        Agent(adapters=bundle)


def test_a_bundle_with_the_calibration_of_the_first_release_answers(bundle, table_file):
    calibration = {"weights": {"reflection": 0.6, "likelihood": 0.4}, "bias": 0.0, "threshold": 0.88, "scores": {}}
    manifest = json.loads((bundle / MANIFEST).read_text()) | {"calibration": calibration}
    (bundle / MANIFEST).write_text(json.dumps(manifest))
    result = Agent(adapters=bundle).invoke(table_file, "What is the price of pears?")
    assert (result.answer, result.verdict) == ("27", "verified")


def test_a_folder_without_a_manifest_is_refused(tmp_path):
    with pytest.raises(ModelError, match="not an adapter bundle"):
        Agent(adapters=tmp_path)


def test_weights_with_a_missing_key_are_refused(bundle, table_file):
    weights = load_file(SHIPPED / "locate" / WEIGHTS)
    weights.popitem()
    save_file(weights, bundle / "locate" / WEIGHTS)
    with pytest.raises(ModelError, match="does not fit its base model"):
        Agent(adapters=bundle).invoke(table_file, "What is the price of pears?")


def test_cut_off_weights_are_refused(bundle, table_file):
    (bundle / "locate" / WEIGHTS).write_bytes((SHIPPED / "locate" / WEIGHTS).read_bytes()[:5000])
    with pytest.raises(ModelError, match="cannot be loaded"):
        Agent(adapters=bundle).invoke(table_file, "What is the price of pears?")


def test_an_unknown_device_is_named(table_file):
    with pytest.raises(ModelError, match="abacus"):
        Agent(device="abacus").invoke(table_file, "What is the price of pears?")
