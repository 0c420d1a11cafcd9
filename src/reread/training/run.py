"""A whole run: plan it, train each member through each stage, and save the best reader."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from reread.core import progress
from reread.core.errors import RereadError
from reread.core.files import Fields, fingerprint
from reread.core.leakage import passage_digests
from reread.core.processes import Processes
from reread.model.device import trains_in_bfloat16
from reread.model.encoder import Encoder
from reread.model.loading import load_network, save_network
from reread.model.network import Network
from reread.model.transfer import check_depth
from reread.reader import saved
from reread.scorers.network import NetworkScorer
from reread.strategies.back_and_forth import average_logits
from reread.tasks import CHOICE
from reread.tasks.base import Logits
from reread.tasks.language import LANGUAGE
from reread.text.counting import counted
from reread.training import plan, report, timing
from reread.training.loop import dev_logits, train_job
from reread.training.temperature import fit_temperature
from reread.training.workspace import Workspace

logger = logging.getLogger(__name__)


class TrainingRun:
    """`rerunnable` keeps finished stages, and takes a changed plan as a request to redo what changed."""

    def __init__(
        self, recipe: plan.Recipe, out: Path, processes: Processes, *, rerunnable: bool, resume: bool
    ) -> None:
        self.began = time.monotonic()
        self.recipe, self.out, self.processes, self.rerunnable = recipe, out, processes, rerunnable
        self.resume, self.workspace = resume, Workspace(out)
        self.start = saved.describe(recipe.backbone, verify=True)
        network = load_network(self.start.members[0][0], processes.hardware)
        self.device, self.revision = network.device, network.source.commit
        if isinstance(network, Encoder) and network.has_choice_head:
            logger.warning(
                f"{recipe.backbone} has a multiple-choice head. It is left out, and a new one is trained."
            )
        self.bfloat16 = trains_in_bfloat16(processes.hardware, network.device, network.width)
        self.member_plans = plan.member_plans(recipe, self.start, network)
        if resume and (stored := self.workspace.plan()) and (begun := self.workspace.begun()):
            as_begun = plan.member_plans(recipe, self.start, network, begun)
            # A recipe that has been edited is planned afresh. Any other run that has changed is refused.
            if not rerunnable or self._request(as_begun) == stored["request"]:
                self.member_plans = as_begun
        network.trained = True
        for job in (job for job in self.jobs if job.stage.task != LANGUAGE):
            network.set_task(job.stage.task)
            layout = network.layout(job.reading, job.stage.corpus)
            for item in (*job.stage.items, *job.stage.dev):
                job.stage.task.check(item)
                layout.check(item)
        check_depth(network, self.jobs[0].transfer)
        self.request = self._request(self.member_plans)

    @property
    def jobs(self) -> list[plan.StageJob]:
        return [job for member in self.member_plans for job in member.jobs]

    @property
    def _whole(self) -> dict[str, Any]:
        """The settings that shape the result and belong to no one job."""
        return {"minutes": self.recipe.ensemble.minutes, "fall_back": self.recipe.ensemble.fall_back}

    @property
    def _result_keys(self) -> list[str]:
        return [key for member in self.member_plans for key in member.result_keys()]

    def execute(self, *, overwrite: bool) -> None:
        if (self.resume or self.rerunnable) and self._is_finished():
            progress.say(f"{self.out} already holds the result of this run.")
            return
        stored = self.processes.on_main(lambda: self._open_workspace(self.resume, overwrite))
        before = self._before(self._schedule(stored))
        results = [self._train(member) for member in self.member_plans]
        self.processes.on_main(lambda: self._save(before, results))

    def check_destination(self, *, overwrite: bool) -> None:
        saved.check_destination(self.out, overwrite=overwrite)

    def evaluated(self, network: Network, step: int) -> None:
        """Called each time that a job has scored its dev data."""

    def write(self, members: saved.Members, record: Fields) -> None:
        result = replace(self.start, history=[*self.start.history, record], temperature=record["temperature"])
        if not record["keep_start"]:
            seen = (item for stage in self.recipe.stages if stage.task != LANGUAGE for item in stage.items)
            passages = self.start.passages | passage_digests(seen)
            result = replace(result, members=members, passages=passages, task=self.jobs[-1].stage.task)
        saved.write(
            self.out,
            result,
            lambda place, folder: save_network(load_network(place, self.processes.hardware), folder),
        )

    def _request(self, member_plans: Sequence[plan.MemberPlan]) -> str:
        return fingerprint([member.result_keys() for member in member_plans], self._whole)

    def _is_finished(self) -> bool:
        try:
            history = saved.describe(str(self.out)).history
        except RereadError:
            return False
        return bool(history) and history[-1]["request"] == self.request

    def _open_workspace(self, resume: bool, overwrite: bool) -> dict[str, Any] | None:
        """The stored plan, if this run is the one that made it."""
        stored = self.workspace.plan()
        same = stored is not None and stored["request"] == self.request
        if stored and not same and (resume or self.rerunnable):
            changes = _changes(stored["asked"], self._asked())
            if not self.rerunnable:
                raise RereadError(
                    f"Cannot resume: {changes} changed. Go back, or start again with --overwrite."
                )
            logger.warning(f"This changed: {changes}. Stages that depend on it are out of date.")
        continuing = same and (resume or self.rerunnable)
        self.check_destination(overwrite=overwrite or continuing)
        if stored and not (resume or self.rerunnable):
            if not overwrite:
                raise RereadError(f"{self.out} holds an unfinished run. Pass --resume, or --overwrite.")
            self.workspace.remove()
        return stored if continuing else None

    def _asked(self) -> list[dict[str, Any]]:
        return [job.record() | self._whole | {"backbone": self.recipe.backbone} for job in self.jobs]

    def _schedule(self, stored: Fields | None) -> list[NetworkScorer]:
        """Fit the run to its budget and say how long it will take. Returns the reader to beat."""
        paces = timing.measure(self.member_plans, self.processes)
        start = self._starting_members()
        pace = timing.answering_pace(start, self.jobs[-1].dev) / self.processes.count
        asked, share, dev_size = self._asked(), 1.0, None
        if stored:
            share, dev_size = stored["share"], stored["dev_size"]
        elif self.recipe.ensemble.minutes:
            seconds = 60 * self.recipe.ensemble.minutes - (time.monotonic() - self.began)
            share, dev_size = self.processes.on_main(
                lambda: timing.fit(self.member_plans, paces, pace, seconds)
            )
        uncut = self._steps
        self.member_plans = [member.scaled(share, dev_size) for member in self.member_plans]
        record = {"request": self.request, "asked": asked, "share": share, "dev_size": dev_size}
        record["settings"] = self.recipe.shared_settings()
        self.processes.on_main(lambda: self.workspace.write_plan(record))
        left = [not self.workspace.result(key) for key in self._result_keys]
        expected = sum(p.seconds(job) for p, job, to_do in zip(paces, self.jobs, left, strict=True) if to_do)
        expected += 0 if self.workspace.result(self._start_key) else pace * len(self.jobs[-1].dev)
        for job in self.member_plans[0].jobs:
            dev = f", {len(job.dev):,} for dev" if job.dev else ""
            size = counted(len(job.stage.items), job.stage.task.noun)
            progress.say(f"{job.stage.name}: {size}{dev}, {counted(job.steps, 'step')}.")
        cut = f", with {self._steps:,} of the {uncut:,} steps to fit --minutes" if self._steps < uncut else ""
        members = f" for {len(self.member_plans)} members" if len(self.member_plans) > 1 else ""
        expect = f"{'at most' if stored else 'about'} {progress.duration(expected)}"
        progress.say(f"Expected time on {self.device.type}{members}: {expect}{cut}.")
        return start

    @property
    def _steps(self) -> int:
        return sum(job.steps for job in self.jobs)

    @property
    def _start_key(self) -> str:
        return f"start-{self.member_plans[0].result_keys()[-1]}"

    def _starting_members(self) -> list[NetworkScorer]:
        """The reader that training has to beat; empty if it cannot answer the last stage's dev questions."""
        last = self.jobs[-1]
        task = last.stage.task
        is_random = not self.jobs[0].transfer.is_whole or (self.recipe.is_new and task != LANGUAGE)
        if task not in (self.start.task, LANGUAGE) or is_random:
            return []
        networks = {place: load_network(place, self.processes.hardware) for place in dict(self.start.members)}
        for network in networks.values():
            network.set_task(task)
        members = [
            NetworkScorer(networks[place], how, last.stage.corpus) for place, how in self.start.members
        ]
        unable = any(m.network.cannot_answer(m.reading, question) for m in members for question in last.dev)
        return [] if unable or not last.dev else members

    def _before(self, start: Sequence[NetworkScorer]) -> Logits | None:
        if not start:
            return None
        result = self.processes.on_main(lambda: self.workspace.result(self._start_key))
        if result is None:
            by_member = [dev_logits(member, self.jobs[-1].dev, self.processes) for member in start]
            scored = result = {"logits": _ensemble(by_member)}
            self.processes.on_main(lambda: self.workspace.finish(self._start_key, scored))
        return result["logits"]

    def _train(self, member: plan.MemberPlan) -> list[dict[str, Any]]:
        """Each stage starts from the files of the one before, so a resumed run equals an unbroken one."""
        results, place = [], member.start
        for job, key in zip(member.jobs, member.result_keys(), strict=True):
            title = job.stage.name + (f", member {job.member + 1}" if len(self.member_plans) > 1 else "")
            if result := self.workspace.result(key):
                progress.say(f"{title}: already finished.")
            results.append(result or self._train_job(job, key, place, title))
            place = self.workspace.network(key)
        return results

    def _train_job(self, job: plan.StageJob, key: str, place: str, title: str) -> dict[str, Any]:
        network = load_network(place, self.processes.hardware, job.seed)
        result = train_job(network, job, self.workspace.folder / key, self.processes, title, self.evaluated)
        result["window"] = network.layout(job.reading).reading.window
        self.processes.on_main(lambda: self.workspace.finish(key, result, network))
        return result

    def _save(self, before: Logits | None, results: Sequence[Sequence[dict[str, Any]]]) -> None:
        last, after = self.jobs[-1], _ensemble([own[-1]["logits"] for own in results])
        stages = map(report.stage_record, self.jobs, (result for own in results for result in own))
        origin = "random weights" if self.recipe.is_new else self.recipe.backbone
        record = report.circumstances(origin, self.device, self.processes.count, bfloat16=self.bfloat16)
        record |= {"revision": self.revision} if self.revision else {}
        record |= report.compare(
            last.stage.task, last.dev, before, after, fall_back=self.recipe.ensemble.fall_back
        )
        kept = before if before and record["keep_start"] else after
        record["temperature"] = fit_temperature(last.stage.task, last.dev, kept)
        record |= {"request": self.request, "stages": list(stages)}
        members = [
            (
                self.workspace.network(member.result_keys()[-1]),
                member.jobs[-1].reading.updated(own[-1]),
            )
            for member, own in zip(self.member_plans, results, strict=True)
        ]
        self.write(self.start.members if record["keep_start"] else members, record)
        if self.rerunnable:
            made = [Path(self.recipe.backbone).name] if self.recipe.is_new else []
            self.workspace.end([*made, self._start_key, *self._result_keys])
        else:
            self.workspace.remove()
        progress.say(f"Saved in {self.out}.")
        if last.stage.task == CHOICE and last.dev:
            report.against_default(last, kept, self.processes.hardware)


def _ensemble(by_member: Sequence[Logits]) -> list[list[float]]:
    return [average_logits(readings) for readings in zip(*by_member, strict=True)]


def _changes(old: Sequence[dict[str, Any]], new: Sequence[dict[str, Any]]) -> str:
    if len(old) != len(new):
        return "the number of stages or members"
    names = {name for a, b in zip(old, new, strict=True) for name in b if a.get(name) != b[name]}
    names = {"the data" if name == "data digest" else name for name in names - {"steps", "dev size"}}
    return ", ".join(sorted(names)) or "the backbone's weights"
