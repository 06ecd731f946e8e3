"""Snakemake sees only what a rule declares, so no rule may leave anything out."""

import re

from cxrgen import bundle

RULES = "\n".join(path.read_text() for path in (bundle.ROOT / "workflow/rules").glob("*.smk"))


def test_every_rule_but_the_download_has_a_digest_of_its_own_script():
    untracked = []
    for rule in re.split(r"^rule ", RULES, flags=re.MULTILINE)[1:]:
        name, script = rule.partition(":")[0], re.search(r'scripts/(\w+)\.py"', rule)[1]
        stored = f'**plan.stored("{script}"' in rule and script == name
        assert stored == ("train_once(" in (bundle.SCRIPTS / f"{script}.py").read_text()), name
        tracked = rf'code=.*plan\.code\("{script}"'
        if script in ("write_tables", "write_figure"):
            tracked = rf'\*\*outputs\.made_by\("[\w.]+:{name}"\)'
        if not stored and not re.search(tracked, rule):
            untracked.append(name)
    assert untracked == ["download_archive"]


def test_jobs_read_no_setting_past_their_params_that_could_change_a_result():
    files = [*bundle.SCRIPTS.glob("*.py"), *(bundle.ROOT / "src").rglob("*.py")]
    text = "\n".join(path.read_text() for path in files)
    read = set(re.findall(r'snakemake\.config(\["\w+"\])?', text))
    assert read == {'["device"]', '["checkpoint_minutes"]'}
