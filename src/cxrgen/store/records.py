"""Snakemake's record of how each result was made, kept with the results.

On its own, Snakemake leaves a stale result in place:

- once `.snakemake/` is deleted;
- after a job that failed or was killed;
- when a rule's script, or its names for its files and params, have changed;
- when a user's file is replaced by an older one;
- when a table of films' paths is made again with the same bytes, though the films have changed.
"""

import ast
import json
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.persistence import (
    NO_PARAMS_CHANGE,
    RECORD_FORMAT_VERSION,
    MetadataRecord,
    ParamsChange,
)
from snakemake.persistence.file import FilePersistence

from cxrgen.artifacts.atomic import remove_drafts, write_text
from cxrgen.artifacts.parquet import check_version
from cxrgen.provenance.digests import digest, file_state
from cxrgen.store.entries import FORMAT_VERSION, STORE

RECORDS = STORE.with_name("records")
# These two stand among a record's params, which is where Snakemake looks for a change.
_UNFINISHED = repr("an unfinished job")
_WIRING = "rule "


class Records(FilePersistence):
    def started(self, job: Any, external_jobid: str | None = None) -> None:
        super().started(job, external_jobid)
        self._mark(job)
        self._input(job)  # Notes the user's files as they are now.

    async def finished(self, job: Any) -> None:
        """Snakemake calls this after a failure too, once it has deleted the outputs."""
        await super().finished(job)
        if not all(Path(output).exists() for output in job.output):
            self._mark(job)
        for output in job.output:
            remove_drafts(Path(output))

    def cleanup(self, job: Any) -> None:
        super().cleanup(job)
        self._mark(job)

    def has_metadata(self, job: Any) -> bool:
        """So that a result of unknown origin comes to `params_changed`. A download may be one."""
        return super().has_metadata(job) or job.params.get("code") is not None

    def params_changed(self, job: Any, file: Any = None) -> Any:
        if unknown := {at for at in job.output if not self.metadata(at) and Path(at).exists()}:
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

    def recorded_params(self, job: Any) -> list[Any] | None:
        record = self.metadata(job.output[0])
        if record is None:
            return None
        texts = record.params or []
        return [ast.literal_eval(text) for text in texts if not text.startswith(_WIRING)]

    def renew_params(self, job: Any) -> None:
        """Record today's params, and nothing else: a changed input must still be seen."""
        for output in job.output:
            record = self.metadata(output) or _new_record([])
            record.params = self._params(job)
            _write(str(output), record)

    def _params(self, job: Any) -> list[Any]:  # type: ignore[override]
        own = {name: value for name, value in job.params.items() if value in job.non_derived_params}
        files = [dict(job.input.items()), dict(job.output.items()), list(job.output)]
        wiring = [job.rule.script, self._code(job.rule), own, files]
        text = json.dumps(wiring, default=str, sort_keys=True)
        return [*super()._params(job), _WIRING + digest(text)]

    def _input(self, job: Any) -> list[str]:  # type: ignore[override]
        """The names, and after them the state of each of the user's own files."""
        names = super()._input(job)
        own = (name for name in map(str, names) if not self._is_result(name))
        return [*names, *(_state(name) for name in own if Path(name).is_file())]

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
        return _read(key) or super()._read_record(key)

    def _write_record(self, key: str, record: MetadataRecord) -> None:
        _write(key, record)

    def _delete_record(self, key: str) -> bool:
        found = _path(key).is_file()
        _path(key).unlink(missing_ok=True)
        _read.cache_clear()
        return super()._delete_record(key) or found


def use_records() -> None:
    """Snakemake has no setting for this. It builds its persistence after reading the Snakefile."""
    import snakemake.workflow  # Not at the top: it cannot be the first of Snakemake to be imported.

    snakemake.workflow.FilePersistence = Records  # type: ignore[attr-defined]


def mark_unfinished(output: str) -> None:
    """Have the next run make this output, and all that follows from it."""
    _write(output, _new_record([_UNFINISHED]))


@cache
def _state(name: str) -> str:
    """As this run first saw it, so that an edit during the run is left for the next one."""
    return f"{name} ({file_state(Path(name))})"


def _new_record(params: list[str]) -> MetadataRecord:
    return MetadataRecord(params=params, record_format_version=RECORD_FORMAT_VERSION)


def _path(output: str) -> Path:
    return RECORDS / f"{digest(output)}.json"


@cache
def _read(output: str) -> MetadataRecord | None:
    try:
        stored = json.loads(_path(output).read_text(encoding="utf-8"))
    except FileNotFoundError:
        return None
    except ValueError:  # Emptied by a power cut.
        return _new_record([_UNFINISHED])
    check_version(_path(output), stored["format_version"], FORMAT_VERSION)
    return MetadataRecord.model_validate(stored["record"])


def _write(output: str, record: MetadataRecord) -> None:
    stored = {"format_version": FORMAT_VERSION, "output": output, "record": record.model_dump()}
    write_text(json.dumps(stored), _path(output))
    _read.cache_clear()
