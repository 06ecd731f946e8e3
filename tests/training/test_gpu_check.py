import json

from gpu_check import check

SAYS, FAILS = ["-c", "print('fine')"], ["-c", "raise SystemExit('no kernel')"]


def results(folder, seconds, **steps):
    passed = check(steps, seconds, folder / "results.json")
    return passed, json.loads((folder / "results.json").read_text())


def test_part_that_fails_or_hangs_is_recorded_and_the_next_still_runs(tmp_path):
    hangs = ["-c", "import time; time.sleep(600)"]
    passed, found = results(tmp_path, 100, a=(1, SAYS), b=(1, FAILS), c=(0, hangs), d=(1, SAYS))
    assert not passed
    assert [check["status"] for check in found.values()] == [
        "passed",
        "failed",
        "out of time",
        "passed",
    ]
    assert found["b"]["output"] == ["no kernel"]


def test_tests_that_would_all_skip_are_not_run_once_the_device_has_failed(tmp_path):
    passed, found = results(tmp_path, 100, device=(1, FAILS), tests=(1, SAYS))
    assert (passed, found["tests"]) == (False, {"status": "not run"})


def test_check_passes_if_every_part_does(tmp_path):
    assert results(tmp_path, 100, device=(1, SAYS), tests=(1, SAYS))[0]
