import json
from importlib.resources import files

from sdp_gnn import read
from sdp_gnn.data_utils.batching.rolesets import read_rolesets
from sdp_gnn.data_utils.spans import CONTINUED, propositions

ROLES = files("sdp_gnn.data_utils.corpora") / "examples/roles.jsonl"


def test_the_examples_of_roles_have_valid_spans_and_known_senses(shared):
    lexicon = read_rolesets(shared / "corpora/propbank-ewt/rolesets.tsv.gz")
    meanings = {roleset.name: roleset.meanings for roleset in lexicon}
    records = map(json.loads, ROLES.read_text(encoding="utf-8").splitlines())
    for sentence, record in zip(read(ROLES), records, strict=True):
        assert all(token.lemma and token.tag for token in sentence.tokens), sentence.id
        assert record["predicates"] or sentence.id.startswith("headings-"), sentence.id
        for each, written in zip(propositions(sentence), record["predicates"], strict=True):
            assert len(each.spans) == len(written["args"]), sentence.id
            words = [n for span in each.spans for n in range(span.start, span.end + 1)]
            assert len({each.predicate, *words}) == len(words) + 1, sentence.id
            labels = {span.label.removeprefix(CONTINUED) for span in each.spans}
            numbered = {label for label in labels if not label.startswith("ARGM-")}
            assert numbered <= meanings[each.sense].keys(), sentence.id
