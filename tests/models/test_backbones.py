import math
from functools import cache

import numpy as np
import pytest
import torch

from cellsight.models.backend import RANKING_NODES, WRITING_NODES, Mark, Passage
from cellsight.models.bundle import SHIPPED, read_manifest
from cellsight.models.compact import CompactBackend
from cellsight.models.loading import choose_device, load_adapted
from cellsight.models.quantised import graph
from cellsight.models.ranker import Ranker
from cellsight.models.writer import Writer
from cellsight.nodes.overlap import Overlap
from cellsight.nodes.shortlist import Shortlist
from cellsight.tables.layout import Layout
from cellsight.tables.programs.syntax import Column, Row
from cellsight.tables.table import Table

MANIFEST = read_manifest(SHIPPED)
QUANTISED = CompactBackend(SHIPPED, MANIFEST)

QUESTION = tuple((word, Mark.ASKED) for word in ["price", "of", "Pêches"])
PASSAGES = [Passage((("row", Mark.PRINTED), (f"fruit {at} " * (at % 4 + 1), Mark.SHARED))) for at in range(60)]

LAYOUT = Layout(Table.from_rows([["Fruit", "Price"], ["Pears", "27"], ["Plums", "45"]]))
SHORTLISTS = [
    Shortlist(Overlap(question, LAYOUT), {Row(1): 0.5, Row(2): 0.0, Column(0): -1.0, Column(1): 2.0})
    for question in ("pears and plums", "Any over 30 or so?", "It was  a long day at the café. " * 20 + "Plums, in €?")
]


@cache
def exact(node):
    kind = Ranker if node in RANKING_NODES else Writer
    return load_adapted(kind, MANIFEST.adapters[node].base_model, SHIPPED / node, torch.device("cpu"), torch.float32)


def odds(judgements):
    return [judgement.log_odds for judgement in judgements]


def test_a_passage_scores_the_same_alone_as_in_any_pack():
    ranker = exact("locate")
    assert len(list(ranker.packer.packs(QUESTION, PASSAGES))) > 1
    alone = [ranker.rank(QUESTION, [passage])[0] for passage in PASSAGES[::7]]
    assert odds(ranker.rank(QUESTION, PASSAGES))[::7] == pytest.approx(odds(alone), abs=1e-3)


@pytest.mark.parametrize("node", RANKING_NODES)
def test_eight_bits_rank_as_torch_does(node):
    expected = odds(exact(node).rank(QUESTION, PASSAGES))
    assert max(expected) - min(expected) > 0.6
    assert odds(QUANTISED.rank(node, QUESTION, PASSAGES)) == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize("shortlist", SHORTLISTS)
@pytest.mark.parametrize("node", WRITING_NODES)
def test_beam_search_gives_well_formed_programs_with_their_true_probabilities(node, shortlist):
    writer, prompt = exact(node), shortlist.prompt()
    for replies, tolerance in ((writer.write(prompt, 4), 1e-3), (QUANTISED.write(node, [prompt], 4)[0], 0.2)):
        assert len(replies) > 1
        assert all(set(reply.symbols) <= prompt.symbols for reply in replies)
        assert all(shortlist.parse(reply.symbols) for reply in replies if "phrase" not in reply.symbols)
        forced = writer.log_probabilities(writer.network, [writer.spell(prompt, reply.symbols) for reply in replies])
        chances = [math.exp(reply.log_probability) for reply in replies]
        assert chances == pytest.approx(forced.exp().tolist(), abs=tolerance / 2)


@pytest.mark.parametrize(("native", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bf16_is_used_only_where_the_processor_has_it(native, dtype, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    assert choose_device("cpu")[1] == dtype


@pytest.mark.parametrize("signed", sorted({False, graph._signed_products_fit()}))
def test_the_largest_eight_bit_products_do_not_overflow(signed, monkeypatch):
    monkeypatch.setattr(graph, "_signed_products_fit", lambda: signed)
    x, weight = np.ones((1, 9, 256), np.float32), np.tile(np.float32([[1], [-1]]), (20, 256))
    network = graph.Graph()
    assert network.compile([network.linear(network.input(), weight)])(x)[0] == pytest.approx(x @ weight.T, rel=1e-3)
