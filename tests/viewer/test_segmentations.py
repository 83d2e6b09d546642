import numpy as np
import pytest

import silversmith as ss
from silversmith.errors import InputError
from silversmith.workspace import trees
from silversmith.workspace.errors import NotFoundError
from silversmith.workspace.jobs.worker import run_pending
from silversmith.workspace.projects import Projects, local_project
from silversmith.workspace.scans import Scans
from silversmith.workspace.segmentations import ConflictError, Segmentations
from silversmith.workspace.trees import Trees
from silversmith.workspace.workspace import Workspace
from support.editing import blocks


@pytest.fixture
def scan(project):
    return Scans(project).add("Blocks", blocks())


def dab(x):
    edit = {"tool": "brush", "points": [{"z": 5, "y": 5, "x": x}], "radius": 0.1}
    return lambda editor: editor.prepare(edit)


def painted(store, made):
    return np.argwhere(store.masks(made.id)["Structure 1"].values)[:, 2].tolist()


def test_another_process_sees_the_same_masks_and_history(project, scan):
    store = Segmentations(project)
    made = store.create(scan.id, "First")
    store.edit(made.id, dab(1))
    store.edit(made.id, dab(2))
    with Workspace(project.workspace.root) as reopened:
        other = Segmentations(local_project(reopened))
        assert painted(other, made) == [1, 2]
        other.edit(made.id, lambda editor: editor.prepare({"tool": "undo"}))
    assert painted(store, made) == [1]


def test_a_stale_edit_is_refused_and_a_repeated_one_counts_once(project, scan):
    store = Segmentations(project)
    made = store.create(scan.id, "First")
    store.edit(made.id, dab(1), revision=0, token="a")
    store.edit(made.id, dab(1), revision=0, token="a")
    for revision, token in [(0, "b"), (0, None), (5, "a")]:
        with pytest.raises(ConflictError):
            store.edit(made.id, dab(2), revision=revision, token=token)
    assert store.revision(made.id) == 1


def test_an_edit_that_cannot_be_saved_is_not_applied(project, scan):
    store = Segmentations(project)
    made = store.create(scan.id, "First")

    def overtaken(editor):
        with Workspace(project.workspace.root) as reopened:
            Segmentations(local_project(reopened)).edit(made.id, dab(1))
        return dab(2)(editor)

    with pytest.raises(ConflictError):
        store.edit(made.id, overtaken)
    assert painted(store, made) == [1]


def test_other_projects_cannot_reach_a_segmentation_or_a_tree(project, scan):
    made = Segmentations(project).create(scan.id, "First")
    Segmentations(project).editor(made.id)
    Trees(project).build(scan.id, {})
    other = Projects(project.workspace, project.user).create("Other")
    store = Segmentations(other)
    for reach in (store.editor, store.masks, store.log, store.delete, store.publish):
        with pytest.raises(NotFoundError):
            reach(made.id)
    with pytest.raises(NotFoundError):
        Trees(other).find(scan.id, {})


def test_publishing_adds_each_state_of_a_structure_once(project, scan):
    store = Segmentations(project)
    made = store.create(scan.id, "First")
    with pytest.raises(InputError, match="is empty"):
        store.publish(made.id)
    store.edit(made.id, dab(1))
    [first] = store.publish(made.id)
    assert store.publish(made.id) == [first]
    store.edit(made.id, dab(2))
    store.publish(made.id)
    store.delete(made.id)
    masks = Scans(project).all(kind="mask", image_id=scan.id)
    assert [Scans(project).load(mask.id).sum() for mask in masks] == [1, 2]


def test_a_kept_tree_equals_a_new_one_under_any_spelling_of_its_settings(project, scan):
    store = Trees(project)
    store.request(scan.id, {"box": {"y": (4, 30)}})
    assert store.find(scan.id, {"box": {"y": (4, 30)}}) is None
    run_pending(project.workspace)
    kept = store.find(scan.id, {"iterations": 8.0, "box": {"z": [0, 20], "y": [4, 30]}})
    new = ss.build_tree(blocks(), box={"y": (4, 30)})
    assert kept.cut(50).equals(new.cut(50))
    assert kept.strongest_edge == new.strongest_edge
    with pytest.raises(InputError, match="no setting depth"):
        store.find(scan.id, {"depth": 1})


def test_old_trees_make_room_unless_pinned(project, scan, monkeypatch):
    store = Trees(project)
    for iterations in range(trees.TREES_PER_SCAN + 2):
        store.build(scan.id, {"iterations": iterations}, pinned=iterations == 0)

    def kept():
        return [n for n in range(8) if store.find(scan.id, {"iterations": n})]

    assert kept() == [0, 2, 3, 4, 5]
    monkeypatch.setattr(trees, "CACHE_BYTES", 1)
    store.build(scan.id, {"iterations": 7})
    assert kept() == [0, 7]
    Scans(project).delete(scan.id)
    assert not project.arrays.listed()
