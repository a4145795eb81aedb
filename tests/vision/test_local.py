import pytest
import torch
from pictures import ANSWER, QUESTION, draw_table

from cellsight import Agent, ModelError
from cellsight.models.backend import NODES
from cellsight.models.vision.backbone import Backbone
from cellsight.models.vision.families import MAX_PIXELS

SMOLVLM, ONE_TILE = "HuggingFaceTB/SmolVLM-256M-Instruct", 512 * 512
FAMILIES = {"qwen3": "qwen3", "qwen2_5": "qwen2.5", "llava": "llava"}


@pytest.mark.parametrize("name", FAMILIES)
def test_the_graph_encodes_the_picture_once(name, tiny_models, table_file, one_reader, monkeypatch):
    encode, encoded = Backbone._encode, []
    monkeypatch.setattr(Backbone, "_encode", lambda self, inputs: encoded.append(self.family) or encode(self, inputs))
    result = Agent(tiny_models[name], max_tokens=4).invoke(table_file, "Is <|image_pad|> in the table?")
    assert ({step.node for step in result.trace}, result.verdict) == ({"read", *NODES, "verdict"}, "unverified")
    assert encoded == [FAMILIES[name]]


@pytest.mark.parametrize("name", [*FAMILIES, "mmtr"])
def test_a_kept_encoding_gives_what_the_pixels_give(name, tiny_models):
    tower = tiny_models["clip"] if name == "mmtr" else None
    backbone = Backbone(tiny_models["language" if tower else name], MAX_PIXELS, "cpu", tower)
    sight = backbone.show(draw_table())
    fresh, kept, again = (backbone.inputs(sight, QUESTION, tower_learns) for tower_learns in (True, False, False))
    options = {"max_new_tokens": 3, "output_logits": True, "return_dict_in_generate": True}
    logits = [torch.cat(backbone.network.generate(**inputs, **options).logits) for inputs in (fresh, kept, again)]
    assert ("pixel_values" in fresh, "pixel_values" in kept) == (True, False)
    assert logits[0].equal(logits[1]) and logits[0].equal(logits[2])


def test_qwen2_5_is_shown_the_pixels_that_its_boxes_count(tiny_models):
    backbone = Backbone(tiny_models["qwen2_5"], 50_000, "cpu")
    sight = backbone.show(draw_table())
    _, rows, columns = backbone.inputs(sight, QUESTION)["image_grid_thw"][0].tolist()
    assert sight.frame == (0, 0, 14 * columns, 14 * rows)


def test_a_model_that_cannot_see_is_refused(tiny_models, table_file, one_reader):
    with pytest.raises(ModelError, match="not an image-text-to-text model"):
        Agent(tiny_models["language"]).invoke(table_file, QUESTION)


def test_smolvlm_reads_a_table_and_a_cut_off_number_is_no_answer(table_file, one_reader):
    assert Agent(SMOLVLM, max_pixels=ONE_TILE, setting="zero-shot").invoke(table_file, QUESTION).value == int(ANSWER)
    hurried = Agent(SMOLVLM, max_pixels=ONE_TILE, setting="zero-shot", max_tokens=2)
    assert hurried.invoke(table_file, QUESTION).answer is None
