import pickle

import pytest
import torch

import sdp_gnn
from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.models.encoder.pretrained import fetch
from sdp_gnn.models.segmenter import english_segmenter
from sdp_gnn.models.segmenter.base import unpack
from sdp_gnn.models.segmenter.training.ends import add_transformer
from sdp_gnn.models.segmenter.transformer import TransformerSegmenter
from tests.models.segmenter.test_training import treebank
from tests.models.test_pretrained import make_bert


class Advice(torch.nn.Module):
    def __init__(self, odds):
        super().__init__()
        self.odds = odds

    def forward(self, paragraphs):
        return torch.tensor([[self.odds.get(atom, -99) for atom in paragraphs[0][:-1]]])


def advised(text, odds):
    segmenter = TransformerSegmenter(english_segmenter().to_bytes(), Advice(odds))
    return [" ".join(s.forms) for s in pickle.loads(pickle.dumps(segmenter)).split(text)]


def test_firm_advice_makes_and_unmakes_sentence_ends():
    text = "We loved it would go again. They left."
    assert advised(text, {"it": 99}) == ["We loved it", "would go again . They left ."]


def test_advice_has_no_say_inside_a_word_or_at_a_heading():
    text = "Early Life\nShe was a well-known painter who lived in the north for many years."
    assert advised(text, {"well": 99}) == ["Early Life", text[11:-1] + " ."]
    assert advised("Hi", {}) == ["Hi"]


def test_the_transformer_learns_ends_that_nothing_marks_and_its_file_keeps_them(tmp_path):
    torch.manual_seed(0)
    make_bert(tmp_path).save_pretrained(tmp_path)
    transformer, files = fetch(str(tmp_path))
    before = [weight.clone() for weight in transformer.parameters()]
    train = treebank(*["¶ the cat sat", "the cat the cat sat", "¶ cat sat", "the cat"] * 150)
    settings = {"seed": 1, "learning_rate": 0.05, "precision": "fp32"}
    segmenter = add_transformer(
        english_segmenter(), transformer, files, train, **settings, device=torch.device("cpu")
    )
    restored = TransformerSegmenter.restore(unpack(segmenter.to_bytes())[1])
    found = restored.split("the cat sat the cat the cat sat")
    assert [" ".join(each.forms) for each in found] == ["the cat sat", "the cat the cat sat"]
    assert all(map(torch.equal, before, transformer.parameters()))


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [({}, "Set inputs.transformer"), ({"inputs.transformer": "any"}, "segmenter=english")],
)
def test_what_it_needs_is_asked_for_before_training(tmp_path, settings, remedy):
    graphs = sdp_gnn.load().parse("Dogs bark.")
    sdp_gnn.write(graphs, path := tmp_path / "train.sdp")
    settings = {**settings, "train.segmenter": "transformer"}
    with pytest.raises(SdpError, match=remedy):
        sdp_gnn.train(path, path, tmp_path / "run", settings=settings)
    assert not (tmp_path / "run").exists()
