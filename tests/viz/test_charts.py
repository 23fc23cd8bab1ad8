import numpy
import pytest

from sdp_gnn import viz
from sdp_gnn.viz import charts
from sdp_gnn.viz.charts import Score
from tests.viz.inspection import svg_texts

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def error_bars(container):
    return [bar.tolist() for bar in container.lines[2][0].get_segments() if len(bar)]


def test_buckets_keep_their_order_and_an_absent_one_is_a_gap():
    scores = {"long": Score(80, 2), "short": Score(90)}
    [axes] = charts.by_bucket(["short", "medium", "long"], {"a": scores}, x_label="Length").axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["short", "medium", "long"]
    numpy.testing.assert_equal(list(axes.lines[0].get_ydata()), [90, numpy.nan, 80])
    assert [bar.tolist() for bar in axes.collections[1].get_segments()] == [[[2, 78], [2, 82]]]


def test_a_band_is_one_deviation_wide_and_gains_have_their_zero():
    gains = {"a": {"short": Score(1, 0.5), "long": Score(3, 1)}}
    [axes] = charts.by_bucket(["short", "long"], gains, x_label="Length", reference=0).axes
    band = {tuple(point) for point in axes.collections[0].get_paths()[0].vertices}
    assert band == {(0, 0.5), (0, 1.5), (1, 2), (1, 4)}
    assert list(axes.lines[-1].get_ydata()) == [0, 0]


def test_many_curves_go_to_panels_of_four_that_differ_without_colour():
    figure = charts.curves({str(n): {2: Score(80 + n, 1), 1: Score(70, 3)} for n in range(9)})
    assert figure.axes[0].lines[0].get_xydata().tolist() == [[1, 70], [2, 80]]
    names = ["".join(text.get_text() for text in axes.get_legend().texts) for axes in figure.axes]
    assert names == ["0123", "0456", "078"]
    assert len({line.get_marker() for line in figure.axes[0].lines}) == 4
    assert figure.get_figwidth() < 4.5


def test_variants_run_downwards_with_a_line_at_the_baseline():
    [axes] = charts.variants({"full": Score(86, 0.5), "no sib": Score(85)}, baseline="full").axes
    assert error_bars(axes.containers[0]) == [[[85.5, 0], [86.5, 0]]]
    assert axes.yaxis_inverted()
    assert list(axes.lines[-1].get_xdata()) == [86, 86]


@pytest.mark.parametrize(("fastest", "scale"), [(300, "linear"), (9000, "log")])
def test_speeds_far_apart_get_a_log_scale(fastest, scale):
    [axes] = charts.against_speed({"a": (100, Score(86, 1)), "b": (fastest, Score(85))}).axes
    assert axes.get_xscale() == scale
    assert axes.containers[1].lines[0].get_xydata().tolist() == [[fastest, 85]]


@pytest.mark.parametrize(
    "chart",
    [
        lambda names: charts.by_bucket(names, {"a": {names[0]: Score(1)}}, x_label="x"),
        lambda names: charts.curves({name: {1: Score(1)} for name in names}),
        lambda names: charts.variants({name: Score(1) for name in names}),
        lambda names: charts.against_speed({name: (5, Score(1)) for name in names}),
    ],
)
def test_names_stay_text(tmp_path, chart):
    names = ["$5 and $6", "<b>&", "_and_c"]
    viz.save(chart(names), tmp_path / "chart.svg")
    assert set(names) <= set(svg_texts(tmp_path / "chart.svg"))
