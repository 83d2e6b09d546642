import numpy as np
import pytest

import silversmith as ss
from silversmith.synthesis.strips import Strip
from support.phantoms import ball_distance, flat_library, shape_of

GRID = ss.Grid.create("yx", (96, 96))
SQUARE = [(23.5, 23.5), (23.5, 71.5), (71.5, 71.5), (71.5, 23.5)]
HAIRPIN = [(40, 10), (48, 88), (44, 10), (70, 12), (70, 8)]


def circle(radius):
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    return 47.5 + radius * np.column_stack([np.sin(angles), np.cos(angles)])


def with_zone(pixels, h_in, rings, *, w=0.0, texture="fourier", rng=0):
    library = flat_library().add(Strip(np.float32(pixels)[..., None], h_in))
    shape = ss.Shape.from_contour(ss.Polygon(rings), GRID)
    return ss.synthesize(library, shape, zone=True, w=w, texture=texture, rng=rng)


@pytest.mark.parametrize("winding", [1, -1])
@pytest.mark.parametrize(("h_in", "h_out"), [(6, 2), (2, 6)])
def test_a_strip_runs_from_its_outer_edge_inwards(winding, h_in, h_out):
    distance = ss.as_image(ball_distance((96, 96), 30), "yx")
    strips = ss.collect_strips(
        distance, ss.Polygon([circle(30)[::winding]]), h_in=h_in, h_out=h_out
    )
    assert len(strips) == 3
    for strip in strips:
        assert (strip.h_in, strip.h_out, strip.pixels.shape) == (h_in, h_out, (8, 64, 1))
        np.testing.assert_allclose(
            strip.pixels[..., 0].T - (h_out - 0.5 - np.arange(8)), 0, atol=0.03
        )


def test_columns_are_one_pixel_apart_along_the_outline_from_its_first_vertex():
    x = ss.as_image(np.tile(np.arange(96.0), (96, 1)), "yx")
    rows = [s.pixels[3, 3:13, 0] for s in ss.collect_strips(x, ss.Polygon([SQUARE]), length=16)]
    assert any(
        np.allclose(row, np.arange(27, 37)) or np.allclose(row, np.arange(36, 26, -1))
        for row in rows
    )


def test_strips_follow_an_outline_in_millimetres():
    image = ss.as_image(ball_distance((96, 96), 30), "yx", spacing={"y": 0.5, "x": 0.5})
    strip = ss.collect_strips(image, ss.Polygon([circle(30) / 2]))[0]
    np.testing.assert_allclose(strip.pixels.mean(axis=(1, 2)), 3.5 - np.arange(8), atol=0.03)


def test_a_holes_outside_is_its_middle():
    distance = np.maximum(ball_distance((96, 96), 40), -ball_distance((96, 96), 15))
    strips = ss.collect_strips(ss.as_image(distance, "yx"), ss.as_mask(distance < 0, "yx"))
    for strip in strips:
        np.testing.assert_allclose(strip.pixels.mean(axis=(1, 2)), 3.5 - np.arange(8), atol=0.25)
    assert len(strips) == 5


def test_a_hairpin_reads_nothing_beyond_the_band():
    polygon = ss.Polygon([HAIRPIN])
    distance = np.abs(polygon.signed_distance(GRID, within=40))
    strips = ss.collect_strips(distance, polygon, length=16)
    assert max(strip.pixels.max() for strip in strips) <= 3.6


@pytest.mark.parametrize("texture", ["fourier", "quilt"])
@pytest.mark.parametrize("ring", [circle(30), circle(30)[::-1], SQUARE, HAIRPIN])
def test_wrapping_puts_each_row_at_its_distance(ring, texture):
    heights = np.tile(1.5 - np.arange(8.0)[:, None], 32)
    image = with_zone(50 + heights, 6, [ring], texture=texture).image.values
    distance = ss.Polygon([ring]).signed_distance(GRID, within=20).values
    zone = (distance > -5.5) & (distance < 1.5)
    np.testing.assert_allclose(image[zone], 50 + distance[zone], atol=1e-3)
    assert (image[distance > 2] == 0).all()
    assert (image[distance < -6] == 100).all()


def test_the_two_ramps_are_centred_on_the_edges_of_the_zone():
    row = with_zone(np.full((8, 32), 200), 6, [SQUARE], w=1).image.values[48, 20:32]
    np.testing.assert_allclose(row, [0, 50, 150] + [200] * 6 + [175, 125, 100])


@pytest.mark.parametrize("radius", [5, 17, 26, 37])
def test_there_is_no_seam_where_the_contour_closes(radius):
    rising = np.tile(np.arange(32.0), (8, 1))
    image = with_zone(rising, 4, [circle(radius)], rng=radius).image
    y, x = np.rint(np.vstack([circle(radius), circle(radius)[:1]])).astype(int).T
    along = image.values[y, x]
    assert np.ptp(along) > 7
    assert np.abs(np.diff(along)).max() < 3.5


def test_the_zone_gets_no_phase_noise():
    library = flat_library().add(Strip(np.random.default_rng(0).random((8, 32, 1)), 4))
    calm, noisy = (
        ss.synthesize(library, shape_of((64, 64)), zone=True, sigma=s, rng=0) for s in (0, 3)
    )
    assert calm.texture_map.std() > 0.05
    np.testing.assert_array_equal(calm.image, noisy.image)


def test_a_zone_is_refused_where_it_cannot_be():
    library = flat_library().add(Strip(np.ones((8, 32, 1)), 4))
    with pytest.raises(ss.InputError, match="w below 4"):
        ss.synthesize(library, shape_of((64, 64)), zone=True, w=4)
    with pytest.raises(ss.InputError, match="only in 2D"):
        ss.synthesize(library, shape_of((4, 64, 64)), zone=True)
    with pytest.raises(ss.InputError, match="no contour strips"):
        ss.synthesize(flat_library(), shape_of((64, 64)), zone=True)
    with pytest.raises(ss.InputError, match="h_in = 5 and h_out = 3, but the other strips"):
        library.add(Strip(np.ones((8, 32, 1)), 5))
    with pytest.raises(ss.InputError, match="too close to the image's border"):
        ss.collect_strips(ss.as_image(np.ones((96, 96)), "yx"), ss.Polygon([circle(47)]), h_out=9)
