import json

import numpy as np
import pytest

import silversmith as ss

OUTER, HOLE = [(2, 1), (12, 1), (12, 7), (2, 7)], [(4, 3), (6, 3), (6, 5), (4, 5)]


def test_geojson_counts_from_the_corner_of_the_first_pixel(tmp_path):
    geometry = {"type": "MultiPolygon", "coordinates": [[OUTER, HOLE]]}
    path = tmp_path / "outline.GeoJSON"
    path.write_text(json.dumps({"features": [{"geometry": None}, {"geometry": geometry}]}))
    grid = ss.Grid.create("zyx", (3, 10, 16), spacing={"y": 0.5, "x": 2.0}, origin=(7, 8, 9))
    expected = np.zeros((10, 16), bool)
    expected[1:7, 2:12], expected[3:5, 4:6] = True, False
    assert np.array_equal(ss.read_polygon(path, like=grid).rasterize(grid.plane), expected)


def test_a_table_is_read_as_spreadsheets_save_it(tmp_path):
    rows = [f"{name};{x},5;{y},5" for name, ring in [("a", OUTER), ("b", HOLE)] for x, y in ring]
    path = tmp_path / "outline.csv"
    path.write_text("\n".join(["My outline", "", "Ring;X (px);Y (px)", *rows]))
    polygon = ss.read_polygon(path)
    assert polygon.area == 56
    assert polygon.vertices.min(axis=0).tolist() == [1.5, 2.5]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "{\n,", "not GeoJSON.*line 2"),
        ("a.json", '{"type": "Point", "coordinates": [1, 2]}', "holds no polygon"),
        ("a.csv", "x,y\n1,2\n3,4\n", "fewer than 3"),
        ("a.csv", "x,y\n1,2\n3,\n5,9\n", "lacks a number for x or y on line 3"),
        ("a.csv", "x,y\n-,-\n1,2\n3,4\n5,9\n", "line 2"),
        ("a.csv", "x,y\nmm,mm\n1,2\n3,4\n5,9\n", "'mm' for x on line 2"),
        ("a.csv", "x,y\n0,0\n0,9\n9,0\n\n1,1\n1,2\n2,1\n", "line 5, which may begin another ring"),
    ],
)
def test_refusals_name_the_file_and_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(ss.InputError, match=f"{name}.*{cause}"):
        ss.read_polygon(tmp_path / name)
