"""All that cxrgen uses of Snakemake beyond its documented interface.

pyproject.toml allows only the versions on which this is tested. Before allowing another, run
tests/workflow and tests/release on it.

Its class for records is replaced, since on its own Snakemake leaves a stale result in place:

- once `.snakemake/` is deleted;
- after a job that failed or was killed;
- when a rule's script, or its names for its files and params, have changed;
- when a user's file is replaced by an older one;
- when a table of films' paths is made again with the same bytes, though the films have changed.

It also keeps a folder locked after its run was killed, and deletes a result before it is made
again, which loses its mode.

Its class for the graph of jobs is replaced too, since its hook `onstart` is not called in a dry
run or when nothing is to be done.
"""

import ast
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import snakemake.api  # The others import each other, and load only after this one.
import snakemake.jobs
import snakemake.workflow
from snakemake.dag import DAG
from snakemake.persistence import (
    NO_PARAMS_CHANGE,
    RECORD_FORMAT_VERSION,
    MetadataRecord,
    ParamsChange,
)
from snakemake.persistence.file import FilePersistence
from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.settings import DeploymentMethod

from cxrgen.artifacts.atomic import remove_drafts
from cxrgen.errors import CxrgenError
from cxrgen.runtime.digests import digest, file_state
from cxrgen.runtime.store.records import (
    Record,
    delete_record,
    mark_unfinished,
    may_be_alive,
    read_record,
    staying_alive,
    write_record,
)

# It stands among a record's params, which is where Snakemake looks for a change.
_WIRING = "rule "

Job = Any  # Others read only what a script's `snakemake` has: rule, wildcards, params and files.


class SnakemakeRun:
    """Made while the Snakefile is read, since Snakemake builds its records after that."""

    latest: ClassVar["SnakemakeRun | None"] = None  # The command reads this in the same process.

    def __init__(self, workflow: Any) -> None:
        snakemake.workflow.FilePersistence = _Records  # type: ignore[attr-defined]
        snakemake.workflow.DAG = _Graph  # type: ignore[attr-defined]
        snakemake.jobs.Job.check_protected_output = _check_unless_a_backbone  # type: ignore
        self._workflow, SnakemakeRun.latest = workflow, self
        # Called once the jobs are known, before and after Snakemake decides which are to run.
        self.before_deciding: Callable[[], None] = lambda: None
        self.after_deciding: Callable[[], None] = lambda: None
        self.settings = workflow.config
        self.targets = list(workflow.dag_settings.targets) if workflow.dag_settings else []
        methods = workflow.deployment_settings.deployment_method
        self.with_conda = DeploymentMethod.CONDA in methods

    def setting_files(self) -> list[Path]:
        """The Snakefile's own, and then those of `--configfile`, which overlay it."""
        given = list(self._workflow.overwrite_configfiles)
        return list(map(Path, [*self._workflow.configfiles[len(given) :], *given]))

    def assigned_settings(self) -> dict[str, Any]:
        """Those of `--config`."""
        return dict(self._workflow.config_settings.config or {})

    def is_local(self) -> bool:
        """Whether jobs are not submitted, which is unknown until they start."""
        workflow = self._workflow
        # A dry run replaces the executor. Only this setting still shows that it was a cluster's.
        would_submit = self.is_dry() and workflow.execution_settings.use_threads
        return bool(workflow.is_main_process and workflow.local_exec and not would_submit)

    def is_dry(self) -> bool:
        return bool(self._workflow.dryrun)

    def limit(self, resource: str, amount: int) -> None:
        self._workflow.register_resource(resource, amount)

    def drop_default_rate_limit(self) -> None:
        """Each job adds a timer that never ends, and they come to fill a core."""
        limiter = self._workflow.scheduler.job_rate_limiter
        if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):  # Never reached here.
            self._workflow.scheduler.job_rate_limiter = None

    def jobs_to_run(self) -> Iterator[Job]:
        yield from self._workflow.dag.needrun_jobs()

    def jobs_to_submit(self) -> list[Job]:
        return [] if self.is_local() else list(self.jobs_to_run())

    def numbered_jobs(self) -> Iterator[tuple[int, Job, Path]]:
        """Those to run, each with its number in Snakemake's log, and the file of its rule."""
        for job in self.jobs_to_run():
            yield job.jobid, job, Path(job.rule.snakefile)

    def outputs(self) -> set[Path]:
        """All that the targets are made from, whether by this run or an earlier one."""
        return {Path(output) for job in self._workflow.dag.jobs for output in job.output}

    def leading_to(self, is_wanted: Callable[[Job], bool]) -> Iterator[tuple[Job, set[Job]]]:
        """These jobs and all before them, in order, each with those that it waits for."""
        dag = self._workflow.dag
        upstream = set(dag.bfs(dag.dependencies, *filter(is_wanted, dag.jobs)))
        jobs = (job for level in dag.toposorted() for job in level if job in upstream)
        return ((job, set(dag.dependencies[job])) for job in jobs)

    def finished_at(self, job: Job) -> dict[Path, float]:
        """Each output's time when it was made. Empty unless it was made with today's params."""
        records = self._workflow.persistence
        made = {Path(output): records.metadata(output) for output in job.output}
        if not all(record and record.endtime for record in made.values()):
            return {}
        return {} if records.params_changed(job) else {p: r.endtime for p, r in made.items()}

    def force(self, job: Job) -> None:
        self._workflow.dag.forcefiles.update(job.output)

    def has_new_input(self, job: Job) -> bool:
        reason = self._workflow.dag.reason(job)
        return bool(reason.updated_input or reason.input_changed)

    def recorded_params(self, job: Job) -> list[Any] | None:
        record = self._workflow.persistence.metadata(job.output[0])
        if record is None:
            return None
        texts = record.params or []
        return [ast.literal_eval(text) for text in texts if not text.startswith(_WIRING)]

    def renew_params(self, job: Job) -> None:
        """Record today's params, and nothing else: a changed input must still be seen."""
        records = self._workflow.persistence
        for output in job.output:
            record = records.metadata(output) or _as_record({})
            write_record(str(output), record.model_dump() | {"params": records._params(job)})

    def record_as_finished(self, job: Job) -> None:
        self._workflow.async_run(self._workflow.persistence.finished(job))


_check_protected_output = snakemake.jobs.Job.check_protected_output


async def _check_unless_a_backbone(job: Job) -> None:
    """A backbone's file is read-only because models link to it, and yet it may be fetched again."""
    if job.rule.name != "fetch_backbone":
        await _check_protected_output(job)  # type: ignore[no-untyped-call]


class _Graph(DAG):
    async def update_needrun(self, create_inventory: bool = False) -> None:
        """Only the first call takes an inventory. An option such as --unlock has no executor."""
        run = SnakemakeRun.latest
        workflow: Any = self.workflow
        decide: Any = super().update_needrun
        if not (run and create_inventory and workflow.is_main_process and workflow.executor_plugin):
            await decide(create_inventory)
            return
        with as_workflow_error():
            run.before_deciding()
            workflow.iocache.clear()
            # Else a file that is not in the cleared inventory would count as missing.
            workflow.iocache.exists_local.has_inventory.clear()
            await decide(create_inventory)
            run.after_deciding()


@contextmanager
def as_workflow_error() -> Iterator[None]:
    """Snakemake shows only its own kind of error without a traceback."""
    try:
        yield
    except CxrgenError as error:
        raise WorkflowError(str(error)) from None


class _Records(FilePersistence):
    _modes: Mapping[Path, int] = {}  # Of the results that this run makes again.

    @property
    def locked(self) -> bool:
        return super().locked and may_be_alive()

    @contextmanager
    def lock(self) -> Iterator[None]:
        if self.locked:
            raise WorkflowError(
                f"Directory cannot be locked: another run is making the same files in {Path.cwd()}."
                " Wait for it, or stop it. If there is none, run once with --unlock."
            )
        outputs = [Path(output) for job in self.dag.needrun_jobs() for output in job.output]
        self._modes = {path: path.stat().st_mode for path in outputs if path.exists()}
        with super().lock(), staying_alive():
            yield

    def started(self, job: Any, external_jobid: str | None = None) -> None:
        super().started(job, external_jobid)
        self._mark(job)
        self._input(job)  # Notes the user's files as they are now.

    async def finished(self, job: Any) -> None:
        """Snakemake calls this after a failure too, once it has deleted the outputs."""
        await super().finished(job)
        if not all(Path(output).exists() for output in job.output):
            self._mark(job)
        for output in map(Path, job.output):
            remove_drafts(output)
            if output in self._modes and output.exists():
                output.chmod(self._modes[output])

    def cleanup(self, job: Any) -> None:
        super().cleanup(job)
        self._mark(job)

    def has_metadata(self, job: Any) -> bool:
        """So that a result of unknown origin comes to `params_changed`. A download may be one."""
        return super().has_metadata(job) or job.params.get("code") is not None

    def params_changed(self, job: Any, file: Any = None) -> Any:
        if unknown := {out for out in job.output if not self.metadata(out) and Path(out).exists()}:
            return ParamsChange(only_old={"no record"}, files=unknown)
        change: Any = super().params_changed(job, file)
        # A record in .snakemake/ has no wiring, and an archive is not fetched again for that.
        only_wiring = not change.only_old and all(
            new.startswith(_WIRING) for new in change.only_new
        )
        return NO_PARAMS_CHANGE if only_wiring else change

    def input_checksums(self, job: Any, input_path: Any) -> set[Any]:
        """A result that was made again reruns what follows, whether in this run or a later one."""
        if self._is_result(str(input_path)):
            return set()
        return super().input_checksums(job, input_path)

    def _params(self, job: Any) -> list[Any]:  # type: ignore[override]
        params = {
            name: value for name, value in job.params.items() if value in job.non_derived_params
        }
        files = [dict(job.input.items()), dict(job.output.items()), list(job.output)]
        wiring = [job.rule.script, self._code(job.rule), params, files]
        text = json.dumps(wiring, default=str, sort_keys=True)
        return [*super()._params(job), _WIRING + digest(text)]

    def _input(self, job: Any) -> list[str]:  # type: ignore[override]
        """The names, and after them the state of each of the user's own files."""
        names = super()._input(job)
        users_files = (name for name in map(str, names) if not self._is_result(name))
        return [*names, *(_state(name) for name in users_files if Path(name).is_file())]

    def _input_changed(self, job: Any, file: Any = None) -> bool:
        # A record in .snakemake/ has only the names.
        return super()._input_changed(job, file) and self.input(file) != super()._input(job)

    @cache  # noqa: B019 - There is one of these for the whole process.
    def _is_result(self, name: str) -> bool:
        return any(rule.is_producer(name) for rule in self.dag.workflow.rules)

    def _mark(self, job: Any) -> None:
        # On a cluster the job has a Snakemake of its own, which leaves the records to this one.
        if self.dag.workflow.is_main_process:
            for output in job.output:
                mark_unfinished(str(output))

    def _read_record(self, key: str) -> MetadataRecord | None:
        record = read_record(key)
        return _as_record(record) if record else super()._read_record(key)

    def _write_record(self, key: str, record: MetadataRecord) -> None:
        write_record(key, record.model_dump())

    def _delete_record(self, key: str) -> bool:
        return delete_record(key) | super()._delete_record(key)


def _as_record(record: Record) -> MetadataRecord:
    return MetadataRecord.model_validate({"record_format_version": RECORD_FORMAT_VERSION} | record)


@cache
def _state(name: str) -> str:
    """As this run first saw it, so that an edit during the run is left for the next one."""
    return f"{name} ({file_state(Path(name))})"
