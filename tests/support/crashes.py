"""Kills a server while someone uploads, edits and runs a batch, and looks for what was lost."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx
import numpy as np
from websockets.exceptions import WebSocketException

import silversmith as ss
from silversmith.workspace.experiments import Experiments, StoredTrials
from silversmith.workspace.integrity import database_faults, find_damage
from silversmith.workspace.scans import Scans
from silversmith.workspace.segmentations import Segmentations
from support.live import LivePage
from support.server import PATIENCE
from support.waiting import eventually
from support.work import OpenEditor, numbered_volume, upload, watershed_plan

_CANVAS = (16, 64, 64)
_CUT_OFF = (httpx.TransportError, WebSocketException, OSError)


class Crashes:
    """One researcher's work, and all that the server has told them is saved."""

    def __init__(self, lab, *, batch_size, seed=0):
        self._lab, self._person, self._random = lab, lab.enrol(), random.Random(seed)
        self._project = project = self._person.projects.default()
        canvas = Scans(project).add("Canvas", ss.as_image(numbered_volume(0, _CANVAS), "zyx"))
        self._segmentation = Segmentations(project).create(canvas.id, "Dots")
        self._experiments, self._plan = Experiments(project), watershed_plan(batch_size)
        self._numbers = count(1)
        self.uploads, self.edits, self.trials = [], 0, 0

    def crash(self):
        """Work until a random moment, kill the server, and start it again."""
        if sum(each.size for each in self._experiments.all()) <= self.trials:
            self._experiments.add(self._plan)
        before = len(self.uploads), self.edits
        self._batch_runs = threading.Event()
        with ThreadPoolExecutor() as pool:
            workers = [
                pool.submit(self._until_cut_off, work) for work in (self._upload, self._edit)
            ]

            def all_are_under_way():
                assert not any(worker.done() for worker in workers), self._lab.log
                # A batch has low priority, and would be slow to start beside unbroken work.
                if self._stored_trials() > self.trials:
                    self._batch_runs.set()
                return len(self.uploads) > before[0] and self.edits > before[1]

            try:
                eventually(all_are_under_way, timeout=PATIENCE)
                time.sleep(self._random.uniform(0, 0.3))
                self.trials = self._stored_trials()
            finally:
                self._lab.kill()
                self._batch_runs.set()
                for worker in workers:
                    worker.result()
        self._lab.start()

    def losses(self):
        """Describe whatever was acknowledged and is gone. This is quick enough for every crash."""
        names = {scan.name for scan in Scans(self._project).all()}
        losses = [f"upload {n}" for n in self.uploads if f"scan{n}" not in names]
        if Segmentations(self._project).revision(self._segmentation.id) < self.edits:
            losses.append("edits")
        if self._stored_trials() < self.trials:
            losses.append("trials")
        return losses + database_faults(self._lab.workspace)

    def damage(self):
        """Let the batches finish, and describe whatever differs from work without a crash."""
        faults = find_damage(self._lab.workspace)
        scans = Scans(self._project)
        for scan in scans.all()[1:]:
            if not np.array_equal(scans.load(scan.id), numbered_volume(int(scan.name[4:]))):
                faults.append(scan.name)
        store = Segmentations(self._project)
        (mask,) = store.masks(self._segmentation.id).values()
        if np.flatnonzero(mask).tolist() != list(range(store.revision(self._segmentation.id))):
            faults.append("mask")
        undisturbed = self._experiments.add(self._plan)
        results = {each.id: self._result(each.id) for each in self._experiments.all()}
        return faults + [f"run {n}" for n in results if results[n] != results[undisturbed.id]]

    def _result(self, experiment_id):
        eventually(lambda: self._experiments.job(experiment_id).finished, timeout=PATIENCE * 2)
        job, record = (
            self._experiments.job(experiment_id),
            StoredTrials(self._project, experiment_id),
        )
        assert job.state == "done", job.error
        masks = sorted((trial, record.mask(trial)) for trial, _ in record.outcomes())
        assert len(masks) == self._plan.size
        assert all(mask for _, mask in masks)
        return masks

    def _stored_trials(self):
        return sum(each.done for each in self._experiments.all())

    def _until_cut_off(self, work):
        with self._lab.client(self._person) as client, suppress(*_CUT_OFF):
            work(client)

    def _upload(self, client):
        with LivePage(client, "data") as page:
            self._batch_runs.wait()
            for number in self._numbers:
                upload(page, f"scan{number}", numbered_volume(number))
                self.uploads.append(number)

    def _edit(self, client):
        """Stroke number n paints voxel number n."""
        with LivePage(client, "segment", scan=self._segmentation.image_id) as page:
            editor = OpenEditor(page)
            self._batch_runs.wait()
            while True:
                voxel = map(int, np.unravel_index(editor.revision, _CANVAS))
                editor.paint([dict(zip("zyx", voxel, strict=True))], radius=0.4)
                self.edits = editor.revision
                time.sleep(0.02)
