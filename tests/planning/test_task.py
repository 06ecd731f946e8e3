from types import SimpleNamespace

import pytest
from plans import lineup, plan

from cxrgen.errors import CxrgenError
from cxrgen.results.table import Heading


def heading(**cohort):
    systems = {"mine": {"method": "imported", "reports": "mine.csv"}}
    planned = plan(systems=systems, cohorts={"own": {"source": "iu", **cohort}})
    return Heading.of(planned.heading(SimpleNamespace(cohort="own"))).line


def test_floor_of_the_indication_joins_only_a_cohort_that_gives_it():
    assert "indication" not in lineup().listed
    assert "indication" in lineup(context=["indication"]).baselines("")["no-arl"]
    with pytest.raises(CxrgenError, match=r"Set cohorts\.own\.context to \[indication\]"):
        lineup(systems=["indication"])


def test_tables_name_an_unusual_target_and_who_read_the_indication():
    assert heading() == "cohort: own; data: real"
    assert heading(target="both", context=["indication"], systems=["no-arl", "mine"]) == (
        "cohort: own; data: real; target: findings and impression; "
        "indication read by: indication; perhaps also by: mine"
    )
    assert heading(context=["indication"], floors=[]).endswith("read by: no system")
