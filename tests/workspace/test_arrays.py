import numpy as np
import pytest
import xarray as xr
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from silversmith.image import as_image, as_mask, with_labelled
from silversmith.workspace.errors import NotFoundError
from silversmith.workspace.schema import _support_foreign_keys

reusing_fixtures = settings(suppress_health_check=list(HealthCheck))


@pytest.fixture
def hold(workspace):
    """Store content in a table that joins the store by nothing but a foreign key."""
    with workspace.database.write() as db:
        db.execute("CREATE TABLE things (id INTEGER PRIMARY KEY, content TEXT REFERENCES arrays)")
        _support_foreign_keys(db)

    def hold(content, slot=None):
        staged = workspace.arrays.stage(content)
        with workspace.database.write() as db:
            key = workspace.arrays.keep(db, staged)
            db.execute("INSERT OR REPLACE INTO things VALUES (?, ?)", (slot, key))
        return key

    return hold


def files(workspace):
    return {path.name for path in workspace.root.glob("*/**/*") if path.is_file()}


@reusing_fixtures
@given(hnp.arrays(hnp.scalar_dtypes(), hnp.array_shapes(min_dims=0, min_side=0)))
def test_any_array_comes_back_as_it_was(workspace, hold, array):
    loaded = workspace.arrays.values(hold(array.T))
    np.testing.assert_array_equal(loaded, array.T, strict=True)


@pytest.mark.parametrize("side", [4, 600])
def test_geometry_and_drawn_slices_come_back_exactly(workspace, hold, side):
    mask = as_mask(
        np.random.default_rng(0).random((3, side, side)) > 0.5,
        "zyx",
        spacing={"z": 2.1, "y": 1 / 3, "x": 0.7},
        origin=[1e-3, -200.1, 7],
        direction=[[1, 0, 0.1], [0, -1, 0], [0, 0, 1]],
    )
    mask = with_labelled(mask, z=[1]).assign_attrs(source="resampled")
    xr.testing.assert_identical(workspace.arrays.load(hold(mask)), mask)


def test_stored_images_open_with_numpy_alone(workspace, hold):
    image = as_image(np.arange(6).reshape(2, 3), "yx")
    np.testing.assert_array_equal(np.load(workspace.arrays.path(hold(image))), image)


def test_files_and_bytes_of_equal_content_are_stored_once(workspace, hold, tmp_path):
    content = b"start" + bytes(500_000)
    (tmp_path / "file").write_bytes(content)
    key = hold(tmp_path / "file")
    assert hold(content) == key
    assert files(workspace) == {key}
    assert workspace.arrays.read_bytes(key) == content


def test_changing_a_loaded_array_changes_nothing_else(workspace, hold):
    key = hold(np.ones(300_000))
    other = workspace.arrays.values(key)
    workspace.arrays.values(key)[:] = 0
    assert other.all()
    assert workspace.arrays.values(key).all()


@reusing_fixtures
@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from([b"a", b"b", None])), max_size=6))
def test_the_files_are_always_exactly_those_referred_to(workspace, hold, steps):
    for slot, content in steps:
        if content is None:
            with workspace.database.write() as db:
                db.execute("UPDATE things SET content = NULL WHERE id = ?", (slot,))
        else:
            hold(content, slot)
        with workspace.database.read() as db:
            referred_to = {key for (key,) in db.execute("SELECT content FROM things")}
        assert files(workspace) == referred_to - {None}


def test_a_failed_change_removes_its_own_files_and_no_others(workspace, hold):
    key = hold(b"kept")

    def fail():
        with workspace.database.write() as db:
            db.execute("DELETE FROM things")
            for content in (b"kept", b"new"):
                db.insert(
                    "things", content=workspace.arrays.keep(db, workspace.arrays.stage(content))
                )
            raise KeyError

    with pytest.raises(KeyError):
        fail()
    assert files(workspace) == {key}


def test_content_that_nothing_refers_to_is_not_kept(workspace):
    workspace.arrays.stage(b"only staged")
    with workspace.database.write() as db:
        key = workspace.arrays.keep(db, workspace.arrays.stage(b"no row"))
    assert not files(workspace)
    with pytest.raises(NotFoundError):
        workspace.arrays.read_bytes(key)


def test_a_key_is_never_a_path(workspace):
    with pytest.raises(NotFoundError):
        workspace.arrays.read_bytes("../server.lock")
