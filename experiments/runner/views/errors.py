"""Error analysis: on which edges the variants differ, and a sentence that shows it."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from sdp_gnn.data_utils.metrics.bootstrap import bootstrap_groups
from sdp_gnn.data_utils.metrics.breakdowns import Group, in_order
from sdp_gnn.data_utils.metrics.comparison import Tally, compare_groups
from sdp_gnn.data_utils.metrics.constructions import CO_PARENT, GRANDPARENT, SIBLING
from sdp_gnn.experiments.runner.corpora import Place
from sdp_gnn.experiments.runner.output.exhibits import Cell, Picture, Table, count, estimate, named
from sdp_gnn.experiments.runner.results import StudyResults
from sdp_gnn.experiments.runner.views.scores import WHOLE, Pair, Part, labelled_f1
from sdp_gnn.viz.graphs import case_study
from sdp_gnn.viz.selection import best_cases, numbered

N_LABELS = 20  # so that a table fits a page
OTHER_LABELS: Group = (1, "all others")
OWN_EDGES = {"sib": SIBLING, "cop": CO_PARENT, "grdp": GRANDPARENT, "grds": GRANDPARENT}
_METHOD = (
    "Figures are means over seeds. The 95% intervals come from a paired bootstrap over sentences "
    "and seeds, and are not corrected for the number of rows."
)


def breakdowns(results: StudyResults) -> Iterator[Table]:
    """A table of errors for each variant, beside the baseline's if the baseline has finished."""
    lacking: dict[str, None] = {}
    for place in results.splits(final=True):
        finished = [v for v in results.variants if results.finished(v, place.corpus)]
        lacking |= dict.fromkeys(v for v in finished if not results.has_graphs(v, place.corpus))
        if results.baseline in finished and len(finished) > 1:
            yield from (_breakdown(results, [finished[0], v], place) for v in finished[1:])
        else:
            yield from (_breakdown(results, [variant], place) for variant in finished)
    if lacking:
        names = "all variants" if len(lacking) == len(results.variants) else ", ".join(lacking)
        results.notes.append(
            f"The records of {names} are from an earlier release, and hold only counts. So their "
            "errors are not broken down by label or construction, and edge lengths come in three "
            "ranges. For the full tables, train them again with --retrain."
        )


def _breakdown(results: StudyResults, shown: Sequence[str], place: Place) -> Table:
    has_graphs = all(results.has_graphs(variant, place.corpus) for variant in shown)
    kinds = ["sentence-length", "edge-length" if has_graphs else "edge-range"]
    rows: list[list[str | Cell]] = []
    for by in ["label", *kinds, "construction"] if has_graphs else kinds:
        sides = [results.tallies(variant, place, by) for variant in shown]
        if by == "label":
            sides = [list(map(_commonest, side)) for side in sides]
        for row in compare_groups(sides[0], sides[-1], by, n_samples=results.n_samples):
            if row["gold"]:
                cells = [_scores(row, side) for side in ("baseline", "system")[: len(shown)]]
                gain = estimate(row["difference"], row["interval"]) if len(shown) > 1 else ()
                kind = by.replace("range", "length").replace("-", " ")
                rows.append([kind, row["group"], count(row["gold"]), *cells, *gain])
    labels = list(map(results.label, shown))
    header = ["by", "group", "gold", *labels, *["difference", "95% interval"] * (len(shown) - 1)]
    title = f"Errors of {' against '.join(reversed(labels))} on {place}"
    note = f"F1, with precision and recall. {_METHOD}"
    name = f"errors {shown[-1]} {place}"
    # A label may hold a word of the corpus, as obl:because_of does, so the table has text.
    return Table(name, title, header, rows, note, detail=True, has_text=has_graphs)


def _commonest(tally: Tally) -> Tally:
    """Keep the N_LABELS commonest gold labels, and sum the others into one group."""
    n_gold = {label: counts[:, 0].sum() for label, counts in tally.items()}
    kept = [label for label in in_order(n_gold, "label")[:N_LABELS] if n_gold[label]]
    rest = [counts for label, counts in tally.items() if label not in kept]
    return {label: tally[label] for label in kept} | (
        {OTHER_LABELS: sum(rest[1:], rest[0])} if rest else {}
    )


def _scores(row: dict[str, float], side: str) -> Cell:
    f1, precision, recall = (100 * row[side + end] for end in ("", "_LP", "_LR"))
    return Cell(f"{f1:.2f}", {"mean": f1}).with_precision(precision, recall)


def relations(results: StudyResults) -> Iterator[Table]:
    """Whether each of E-GNN's relations helps on the edges that have that relation in the gold.

    It compares any two variants that differ only in that one lacks some of the other's relations.
    """
    rows: list[list[str | Cell]] = []
    for place in results.splits(final=True):
        for pair, name, construction in _ablations(results):
            if cells := _on_own_edges(results, pair, construction, place):
                rows.append([name, *(named(results, v) for v in pair), str(place), *cells])
    if rows:
        header = ["relation", "variant", "against", "data", "own edges", "gain on them"]
        header += ["its interval", "gain on the rest", "that interval", "on its own edges"]
        note = (
            "A relation's own edges are those that have a sibling (sib), a co-parent (cop), or a "
            "grandparent or grandchild (grdp, grds) in the gold graph. Where the other variant "
            f"passes no messages at all, the gain is that of all relations together. {_METHOD}"
        )
        yield Table("relations", "Whether each relation helps on its own edges", header, rows, note)


def _on_own_edges(
    results: StudyResults, pair: Pair, construction: str, place: Place
) -> list[str | Cell]:
    """The cells for the gains on the construction's edges and on the rest. There are none if a
    record holds only counts, or if the gold has no edge in that construction."""
    if not all(results.has_graphs(variant, place.corpus) for variant in pair):
        return []
    part, sides = Part(construction, "construction", lambda group: group[1] == construction), []
    for variant in reversed(pair):
        own, whole = (each.counts(results, variant, place) for each in (part, WHOLE))
        sides.append([own, whole - own])
    if not (n_gold := int(own[0, :, 0].sum())):
        return []
    cells: list[str | Cell] = [count(n_gold)]
    for test in (tests := bootstrap_groups(*sides, n_samples=results.n_samples)):
        cells += estimate(test.difference, test.interval)
    low, high = tests[0].interval
    return [*cells, "helps" if low > 0 else "hurts" if high < 0 else "cannot tell"]


def _ablations(results: StudyResults) -> Iterator[tuple[Pair, str, str]]:
    """Yield each pair of variants, the relations that the second lacks, and their construction."""
    # A family's variants agree in all other settings. Each is kept under the relations that it
    # uses.
    families: dict[str, dict[frozenset[str], str]] = {}
    for variant in results.variants:
        settings = dict(results.run_of(variant).decisive)
        if settings["parser"].startswith("egnn") and settings["egnn.n_layers"]:
            passing = frozenset(settings.pop("egnn.relations") * settings.pop("egnn.messages"))
            families.setdefault(ascii(settings), {}).setdefault(passing, variant)
    for family in families.values():
        for full, less in permutations(family, 2):
            constructions = {OWN_EDGES.get(name) for name in full - less}
            is_control = not less and full == max(family, key=len)
            if less < full and (len(constructions) == 1 or is_control):
                for own in (x for x in (SIBLING, CO_PARENT, GRANDPARENT) if x in constructions):
                    names = sorted(name for name in full - less if OWN_EDGES.get(name) == own)
                    yield (family[full], family[less]), ", ".join(names), own


def case(results: StudyResults) -> Iterator[Picture]:
    """A sentence that shows how the baseline and the best other variant differ."""
    for corpus in results.corpora:
        rivals = {
            variant: labelled_f1(results, variant, corpus.dev).score().mean
            for variant in results.variants[1:]
            if results.has_graphs(variant, corpus) and not results.run_of(variant).reads_gold
        }
        if not rivals or not results.has_graphs(results.baseline, corpus):
            continue
        names = (results.baseline, max(rivals, key=rivals.__getitem__))
        outputs = (next(results.graphs(name, *corpus.dev)) for name in names)
        [(gold, *parses, _)] = best_cases(numbered(corpus.dev.split.sentences), *outputs)
        figure = case_study(gold, dict(zip(map(results.label, names), parses, strict=True)))
        title = f"Sentence {gold.id} of {corpus.name} dev, which best tells {' from '.join(names)}"
        yield Picture(f"case {corpus.name}", title, figure, has_text=True)
