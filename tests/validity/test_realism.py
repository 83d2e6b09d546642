import numpy as np
import pytest

import silversmith as ss
from silversmith.reports.charts import Line
from support.phantoms import ball_distance, library_of, phantom


def curves(chart):
    return {mark.name: mark for mark in chart.marks if isinstance(mark, Line)}


def test_the_charts_measure_a_known_image():
    distance = ball_distance((160, 160), 40)
    noise = np.random.default_rng(0).normal(0, 5, distance.shape)
    pair = (
        ss.as_image(np.where(distance < 1, 200, 100) + noise, "yx"),
        ss.as_mask(distance < 0, "yx"),
    )
    result = ss.realism([pair], [pair])
    histogram = curves(result.histograms)["Interior, real"]
    assert np.average(histogram.x, weights=histogram.y) == pytest.approx(200, abs=0.5)
    np.testing.assert_allclose(curves(result.spectra)["Interior, real"].y[8:], 25, rtol=0.3)
    np.testing.assert_allclose(curves(result.profile)["Real"].y[[0, -1]], [200, 100], atol=2)
    assert result.real_edge == pytest.approx(1, abs=0.2)
    assert result._repr_html_().count("<svg") == 3


def test_the_profile_shows_the_halo_that_two_tissues_lack():
    real = phantom(halo=-60)
    errors = []
    for model in ("profile", "fourier"):
        silver = ss.synthesize(library_of(real), real[1], model=model, rng=0)
        lines = curves(ss.realism([real], [(silver.image, silver.truth)]).profile)
        errors.append(np.abs(lines["Real"].y - lines["Synthetic"].y).max())
    assert errors[0] < 8
    assert errors[1] > 40


@pytest.mark.filterwarnings("error")
def test_flat_tiny_and_colour_images_are_drawn():
    dot = ss.as_mask(np.pad([[True]], 3), "yx")
    colour = ss.as_image(np.ones((7, 7, 3)), "yxc")
    assert ss.realism([(dot * 0, dot)], [(colour, dot)])._repr_html_().count("<svg") == 3
    with pytest.raises(ss.InputError, match="no synthetic image"):
        ss.realism([(dot * 0, dot)], [])
