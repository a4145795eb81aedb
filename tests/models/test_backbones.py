import pytest
import torch

from cellsight.models.backend import Mark, Passage
from cellsight.models.bundle import SHIPPED, read_manifest
from cellsight.models.loading import choose_device, load_backbone, merged_copy
from cellsight.models.ranker import Ranker
from cellsight.models.writer import Writer
from cellsight.nodes.overlap import Overlap
from cellsight.nodes.shortlist import Shortlist
from cellsight.tables.layout import Layout
from cellsight.tables.programs.syntax import Column, Row
from cellsight.tables.table import Table


def load(kind, node):
    backbone = load_backbone(kind, read_manifest(SHIPPED).adapters[node].base_model)
    return backbone, merged_copy(backbone.network, SHIPPED / node, torch.device("cpu"), torch.float32)


def test_a_passage_scores_the_same_alone_as_in_any_pack():
    ranker, network = load(Ranker, "locate")
    question = tuple((word, Mark.ASKED) for word in ["price", "of", "pears"])
    passages = [Passage((("row", Mark.PRINTED), (f"fruit {at} " * (at % 4 + 1), Mark.SHARED))) for at in range(60)]
    assert len(list(ranker.packs(question, passages))) > 1
    together = [judgement.log_odds for judgement in ranker.rank(network, question, passages)]
    alone = [ranker.rank(network, question, [passage])[0].log_odds for passage in passages[::7]]
    assert together[::7] == pytest.approx(alone, abs=1e-3)


def test_beam_search_gives_well_formed_programs_with_their_true_probabilities():
    writer, network = load(Writer, "reason")
    layout = Layout(Table.from_rows([["Fruit", "Price"], ["Pears", "27"], ["Plums", "45"]]))
    odds = {Row(1): 0.5, Row(2): 0.0, Column(0): -1.0, Column(1): 2.0}
    shortlists = [Shortlist(Overlap(question, layout), odds) for question in ("pears and plums", "Any over 30 or so?")]
    prompts = [shortlist.prompt() for shortlist in shortlists]
    for shortlist, prompt, replies in zip(shortlists, prompts, writer.write(network, prompts, 4), strict=True):
        assert len(replies) > 1
        assert all(set(reply.symbols) <= prompt.symbols for reply in replies)
        assert all(shortlist.parse(reply.symbols) for reply in replies if "phrase" not in reply.symbols)
        forced = writer.log_probabilities(network, [prompt] * len(replies), [reply.symbols for reply in replies])
        assert [reply.log_probability for reply in replies] == pytest.approx(forced.tolist(), abs=1e-3)


@pytest.mark.parametrize(("native", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bf16_is_used_only_where_the_processor_has_it(native, dtype, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    assert choose_device("cpu")[1] == dtype
