from tests.models.layers.checking import assert_same, on_each_device
from tests.models.parsers.problems import STATES, biaffine_decoder, build, run, sentences


@on_each_device
def test_scores_and_losses_are_equations_7_to_19(device):
    def slow(parser, states):
        return biaffine_decoder(parser, sentences(states))

    assert_same(run, slow, build("biaffine"), STATES, device=device)
