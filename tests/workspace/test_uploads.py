"""The stream of an upload, however it is cut into pieces."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from silversmith.errors import InputError
from silversmith.workspace.uploads import Upload


def listing(*entries):
    return json.dumps(entries).encode() + b"\n"


@given(st.lists(st.binary(max_size=30), min_size=1, max_size=5), st.data())
def test_files_arrive_whole_through_any_cuts_and_repeats(tmp_path_factory, contents, data):
    names = [f"scan é/{number}" for number in range(len(contents))]
    stream = listing(*zip(names, map(len, contents), strict=True)) + b"".join(contents)
    upload, sent = Upload(tmp_path_factory.getbasetemp()), 0
    while sent < len(stream):
        assert not upload.complete
        start = data.draw(st.integers(0, sent))
        sent = data.draw(st.integers(sent + 1, len(stream)))
        upload.receive(start, stream[start:sent])
    assert upload.complete
    assert [path.read_bytes() for path in upload.files()] == contents


@pytest.mark.parametrize(
    ("stream", "cause"),
    [
        (listing(["../a", 1]), "outside its folder"),
        (listing(["a", 1], ["a", 1]), "Two files are called a"),
        (listing(["a", 1], ["a/b", 1]), "Two files are called a/b"),
        (listing(["a" * 300, 1]), "cannot be stored"),
        (listing(["a", 2**40]), "the limit is 32 GiB"),
        (listing(["a", 1]) + b"xy", "grew"),
        (b"<html>\n", "list of its files"),
    ],
)
def test_bad_streams_are_refused_and_leave_nothing(tmp_path, stream, cause):
    upload = Upload(tmp_path)
    with pytest.raises(InputError, match=cause):
        upload.receive(0, stream)
    upload.discard()
    assert not list(tmp_path.iterdir())


def test_a_gap_is_refused(tmp_path):
    with pytest.raises(InputError, match="was lost"):
        Upload(tmp_path).receive(5, b"x")
