import logging

import pytest

from cxrgen.errors import CxrgenError
from cxrgen.runtime.job import job, take_errors


@pytest.fixture
def fail(tmp_path, monkeypatch):
    """Raise an error in a job, and give the job's log. The logger is put back afterwards."""
    monkeypatch.chdir(tmp_path)
    logger = logging.getLogger("cxrgen")
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(logger, name, getattr(logger, name))

    def fail(error):
        with pytest.raises(SystemExit, match="1"), job(str(tmp_path / "job.log")):
            raise error
        logger.handlers[0].close()
        return (tmp_path / "job.log").read_text()

    return fail


def test_users_fault_is_told_in_the_log_and_the_terminal_without_a_traceback(fail, capsys):
    for text in (fail(CxrgenError("a.csv is empty")), capsys.readouterr().err):
        assert "Error: a.csv is empty" in text
        assert "Traceback" not in text


def test_unexpected_error_keeps_its_traceback(fail):
    assert "Traceback" in fail(KeyError("column"))


def test_message_of_a_jobs_last_attempt_is_handed_on_whole_and_once(fail):
    fail(CxrgenError("a.csv:\nrow 2 is empty"))
    assert (take_errors(), take_errors()) == (["Error: a.csv:\nrow 2 is empty"], [])
    fail(CxrgenError("a.csv is empty"))
    fail(KeyError("column"))
    assert take_errors() == []
