from workflows import SOURCE, cxrgen


def test_result_that_is_made_again_keeps_its_mode(tmp_path):
    target = f"{SOURCE}/drawn/truth.parquet"
    (tmp_path / "config.yaml").write_text("sources: {phantom: {studies: 4}}")
    command = "run", target, "--forceall"
    assert cxrgen(tmp_path, *command).returncode == 0
    (result := tmp_path / target).chmod(0o600)
    written = result.stat().st_mtime_ns
    assert cxrgen(tmp_path, *command).returncode == 0
    assert result.stat().st_mtime_ns > written
    assert result.stat().st_mode & 0o777 == 0o600
