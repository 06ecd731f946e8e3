import logging

import pytest

from cxrgen.errors import CxrgenError
from cxrgen.job import job, logged_error


@pytest.fixture
def fail(tmp_path, monkeypatch):
    """Raise an error in a job, and give the job's log. The logger is put back afterwards."""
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


def test_message_is_read_back_from_the_log_whole(fail, tmp_path):
    assert logged_error(tmp_path / "job.log") is None
    fail(CxrgenError("a.csv:\nrow 2 is empty"))
    assert logged_error(tmp_path / "job.log") == "Error: a.csv:\nrow 2 is empty"
    fail(KeyError("column"))
    assert logged_error(tmp_path / "job.log") is None
