"""Several models that parse together, by averaging their probabilities."""

from collections.abc import Iterator, Sequence

from sdp_gnn.data_utils.batching.budget import parsing_batches
from sdp_gnn.data_utils.batching.vocabulary import union
from sdp_gnn.data_utils.sentence import Sentence
from sdp_gnn.models.description import rank
from sdp_gnn.models.pipeline.annotator import LocalAnnotator, Scored
from sdp_gnn.models.pipeline.model import Model


class Ensemble(LocalAnnotator):
    """The members may differ in parser, vocabularies and layers. The first one splits raw text."""

    def __init__(self, members: Sequence[Model]) -> None:
        super().__init__([member.description for member in members])
        self.members = members

    def score(
        self, sentences: Sequence[Sentence], first_pass: Sequence[Sentence] | None
    ) -> Iterator[Scored]:
        members = self.members
        heads = [each.select(each.task_for(self.task), self.asked) for each in self.descriptions]
        readers = [member for member in members if member.runtime.reads_first_pass] or members
        examples = [m.prepare(sentences, first_pass if m in readers else None) for m in members]

        def share(n_words: int, n_subwords: int) -> float:
            return max(member.runtime.share(n_words, n_subwords) for member in members)

        for run in parsing_batches(examples[0], share=share):
            each = [
                members[i].score_run(heads[i], own, run).outputs for i, own in enumerate(examples)
            ]
            pooled = {}
            for layer in union(*each):
                found = [own[layer] for own in each if layer in own]
                alike = (one for one in found if found[0][0].agrees_with(one[0]))
                own_heads, scores = zip(*alike, strict=True)
                pooled[layer] = own_heads[0].pool(own_heads, scores)
            yield Scored(run, dict(sorted(pooled.items(), key=lambda item: rank(item[1][0]))))

    def __repr__(self) -> str:
        return f"<Ensemble of {', '.join(member.config.parser for member in self.members)}>"
