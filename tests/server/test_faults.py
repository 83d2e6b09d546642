import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import pytest

from silversmith.workspace.integrity import find_damage
from silversmith.workspace.projects import Projects, local_project
from silversmith.workspace.scans import Scans
from silversmith.workspace.segmentations import Segmentations
from silversmith.workspace.workspace import Workspace
from support.crashes import Crashes
from support.lab import Lab
from support.live import LivePage
from support.server import Server
from support.waiting import eventually
from support.work import OpenEditor, nifti, numbered_volume, upload, upload_stream, upload_url

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def test_a_killed_server_loses_nothing_that_it_acknowledged(tmp_path):
    with Lab(tmp_path / "workspace") as lab:
        crashes = Crashes(lab, batch_size=60)
        for _ in range(3):
            crashes.crash()
            assert crashes.losses() == []
        assert crashes.damage() == []


def test_an_upload_that_is_cut_off_leaves_nothing_behind(lab):
    person = lab.enrol()
    stream = upload_stream("cut.nii", nifti(numbered_volume(1, (40, 512, 512))))
    with lab.client(person) as client:
        with LivePage(client, "data") as page:
            request = client.build_request("PUT", f"{upload_url(page)}/0", content=stream)
            head = [f"PUT {request.url.path} HTTP/1.1", *map(": ".join, request.headers.items())]
            with socket.create_connection(("127.0.0.1", lab.port)) as connection:
                connection.sendall("\r\n".join([*head, "", ""]).encode() + stream[:-1000])
                eventually(lambda: list(lab.workspace.scratch.rglob("cut.nii")))
        eventually(lambda: not list(lab.workspace.scratch.rglob("cut.nii")))
        with LivePage(client, "data") as page:
            upload(page, "whole", numbered_volume(2))
    assert [scan.name for scan in Scans(person.projects.default()).all()] == ["whole"]


def test_a_backup_of_a_busy_server_restores_to_what_was_saved(lab, cli, tmp_path):
    person, backup, restored = lab.enrol(), tmp_path / "backup", tmp_path / "restored"
    with (
        lab.client(person) as client,
        LivePage(client, "data") as page,
        ThreadPoolExecutor() as pool,
    ):
        upload(page, "0", numbered_volume(0))
        copying, saved = pool.submit(cli, "backup", backup, "--workspace", lab.root), 1
        while not copying.done():
            upload(page, str(saved), numbered_volume(saved))
            saved += 1
    assert copying.result().exit_code == 0
    assert cli("backup", "--restore", backup, "--workspace", restored).exit_code == 0
    with Workspace(restored) as workspace:
        scans = Scans(Projects(workspace, person.user).default())
        assert scans.all()
        for number, scan in enumerate(scans.all()):
            assert np.array_equal(scans.load(scan.id), numbered_volume(number))
        assert not find_damage(workspace)


def test_a_full_disk_refuses_changes_and_harms_nothing(tmp_path):
    if not shutil.which("unshare") or subprocess.run([*OWN_MOUNTS, "true"]).returncode:
        pytest.skip("needs a mount namespace, for a small disk of its own")
    (disk := tmp_path / "disk").mkdir()
    mount = [*OWN_MOUNTS, "sh", "-c", 'mount -t tmpfs -o size=32m tmpfs "$0" && exec "$@"', disk]
    with Server(disk, wrapper=mount) as server, server.client() as client:
        small_disk = Path(f"/proc/{server.process.pid}/root{disk}")
        client.get(server.link)
        with LivePage(client, "data") as data:
            upload(data, "before", numbered_volume(0))
        with LivePage(client, "data") as data, LivePage(client, "segment") as segment:
            editor = OpenEditor(segment)
            editor.paint([{"z": 1, "y": 1, "x": 1}], 0.4)
            with pytest.raises(OSError, match="No space"):
                (small_disk / "ballast").write_bytes(bytes(32 << 20))

            for change in (
                lambda: upload(data, "refused", numbered_volume(1)),
                lambda: editor.paint([{"z": 2, "y": 2, "x": 2}], 0.4),
            ):
                with pytest.raises(httpx.HTTPStatusError, match="507") as refusal:
                    change()
                assert "Free some space" in refusal.value.response.text
            assert editor.fetch_slice(1)
            assert client.get("project").status_code == 200

            (small_disk / "ballast").unlink()
            upload(data, "after", numbered_volume(2))
            editor.paint([{"z": 3, "y": 3, "x": 3}], 0.4)
        assert "Unexpected error" not in server.log
        server.process.send_signal(signal.SIGSTOP)
        shutil.copytree(small_disk, tmp_path / "copy")
        server.kill()
    with Workspace(tmp_path / "copy") as workspace:
        assert not find_damage(workspace)
        project = local_project(workspace)
        assert [scan.name for scan in Scans(project).all()] == ["before", "after"]
        (mask,) = Segmentations(project).masks(1).values()
        assert np.argwhere(mask.values).tolist() == [[1, 1, 1], [3, 3, 3]]
