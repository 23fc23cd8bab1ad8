"""Mean-field variational inference, in quadratic time and memory."""

from torch import Tensor

from sdp_gnn.models.parsers.second_order import Factors, SecondOrderParser


def mean_field(unary: Tensor, factors: Factors, mask: Tensor, *, n_iterations: int) -> Tensor:
    """z(e) = u(e) + Σ_f sigmoid(z(f)) s(e, f)

    A score is a sum of products, so the sum over the third word k moves inside it:
    Σ_k q[i, k] s(i, j, k) = (a[i] ∘ Σ_k q[i, k] b[k]) · b[j]. No score is ever stored.
    """
    sib_head, sib_dependent, cop_dependent, cop_head, top, middle, bottom = factors
    # The terms of those sums whose three words are not distinct, to take out again.
    itself = sib_head @ sib_dependent.square().mT + cop_head.square() @ cop_dependent.mT
    there_and_back = (top * bottom) @ middle.mT  # i → j → i
    reverse = there_and_back + there_and_back.mT

    logits = unary
    for _ in range(n_iterations):
        q = logits.sigmoid() * mask
        sib = (sib_head * (q @ sib_dependent)) @ sib_dependent.mT  # from (i, k)
        cop = cop_head @ (cop_dependent * (q.mT @ cop_head)).mT  # from (k, j)
        grds = top @ (middle * (q @ bottom)).mT  # from (j, k)
        grdp = (middle * (q.mT @ top)) @ bottom.mT  # from (k, i)
        logits = unary + sib + cop + grds + grdp - q * itself - q.mT * reverse
    return logits


class MfviParser(SecondOrderParser):
    unread = ("hosdp.", "egnn.", "decoding.window")

    def infer(self, unary: Tensor, factors: Factors, mask: Tensor) -> Tensor:
        return mean_field(unary, factors, mask, n_iterations=self.n_iterations)

    def cost(self, n_words: int) -> float:
        per_iteration = 8 * n_words * self.width + 4 * n_words**2
        return super().cost(n_words) + (self.n_iterations + 3) * per_iteration
