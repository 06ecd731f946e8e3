import csv

import pandas as pd
import pytest

from cxrgen.artifacts.spreadsheet import write_csv
from cxrgen.errors import CxrgenError
from cxrgen.metrics.hrgr import draw_sheet, hit_rates
from cxrgen.metrics.resampling import interval
from cxrgen.metrics.schemas import SHEET_KEY

TEXTS = {"ours": 'Kite {}, "red"; high.\nCafé.', "theirs": "=Rib {}."}


def reports(count, **texts):
    """The second system's studies are in the reverse order."""
    return {
        system: pd.DataFrame(
            {"study_id": f"S{i}", "reference": f"True {i}.", "generated": text.format(i)}
            for i in range(count)
        )[::step]
        for (system, text), step in zip((TEXTS | texts).items(), (1, -1), strict=True)
    }


def answer(sheet, choices):
    """Fill in the sheet as a rater would, who sees only the texts."""

    def best(row, choice):
        return {"kite": "AB"["Kite" in row.B], "rib": "AB"["Rib" in row.B]}.get(choice, choice)

    return sheet.assign(best=list(map(best, sheet.itertuples(), choices)))


def rates(folder, key, *sheets):
    paths = [folder / f"rater{number}.csv" for number in range(len(sheets))]
    for sheet, path in zip(sheets, paths, strict=True):
        write_csv(sheet, path)
    return hit_rates(paths, key, resamples=400)


def values(estimates):
    return {system: series[0] for system, series in estimates.items()}


def test_sheet_is_blind_and_shuffled_and_its_key_names_each_columns_system():
    sheet, key = draw_sheet(reports(60), studies=40, seed=0)
    assert list(sheet) == ["item", "reference", "A", "B", "best"]
    assert not any(word in sheet.to_csv() for word in ("ours", "theirs", "S1"))
    assert (len(sheet), key["study_id"].nunique(), len(key)) == (40, 40, 80)
    assert 10 < sheet["A"].str.contains("Kite").sum() < 30
    assert list(sheet["reference"]) != [f"True {i}." for i in range(40)]
    rows = sheet.set_index("item")
    for item, study, column, system in key.itertuples(index=False):
        assert rows.loc[item, column] == TEXTS[system].format(study[1:])
        assert rows.loc[item, "reference"] == f"True {study[1:]}."


def test_seed_decides_the_sheet_and_a_small_split_is_used_whole():
    first, same, other = (draw_sheet(reports(8), 100, seed)[0] for seed in (0, 0, 1))
    assert len(first) == 8
    assert first.equals(same)
    assert not first.equals(other)


def test_hit_is_the_share_of_all_raters_answers_with_none_counted_and_blanks_not(tmp_path):
    sheet, key = draw_sheet(reports(4), 4, 0)
    SHEET_KEY.write(key, tmp_path / "key.parquet")
    first = answer(sheet, ["kite", "kite", "rib", "none"])
    second = answer(sheet, ["kite", "", " ", ""])
    found = rates(tmp_path, SHEET_KEY.read(tmp_path / "key.parquet"), first, second)
    assert values(found) == pytest.approx({"ours": 3 / 5, "theirs": 1 / 5})


def test_raters_who_agree_do_not_narrow_the_interval(tmp_path):
    sheet, key = draw_sheet(reports(100), 100, 0)
    filled = answer(sheet, ["kite", "rib"] * 50)
    one, three = (interval(rates(tmp_path, key, *[filled] * n)["ours"]) for n in (1, 3))
    assert one == pytest.approx(three)
    assert one == pytest.approx((0.5 - 1.96 * 0.05, 0.5 + 1.96 * 0.05), abs=0.02)


def test_systems_with_the_same_report_share_its_vote_once(tmp_path):
    sheet, key = draw_sheet(reports(2, ours="Same.", theirs="Same."), 2, 0)
    assert values(rates(tmp_path, key, sheet.assign(best=["A", "B"]))) == {"ours": 1, "theirs": 1}


@pytest.mark.parametrize(
    "save",
    [
        lambda sheet: "\ufeff" + sheet.to_csv(index=False, sep=";", lineterminator="\r\n") + ";;;;",
        lambda sheet: sheet.to_csv(index=False, sep="\t", quoting=csv.QUOTE_ALL),
        lambda sheet: sheet.sort_values("item").assign(note="hard, this").to_csv(),
        lambda sheet: "Rater 2\n\n" + sheet.rename(columns=str.title).to_csv(index=False),
        lambda sheet: sheet[["best", "item"]].to_csv(index=False).swapcase().replace(",", " , "),
    ],
    ids=["excel", "tabs", "sorted with notes", "title", "typed"],
)
def test_sheet_is_read_as_people_save_it(tmp_path, save):
    sheet, key = draw_sheet(reports(4), 4, 0)
    path = tmp_path / "sheet.csv"
    path.write_bytes(save(answer(sheet, ["kite", "rib", "kite", "None"])).encode())
    assert values(hit_rates([path], key, 10)) == {"ours": 0.5, "theirs": 0.25}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda sheet: sheet, "no answer"),
        (lambda sheet: sheet.assign(best="C"), "`best` is 'C' for item-.*Use A, B, NONE"),
        (lambda sheet: pd.concat([sheet] * 2).assign(best="A"), "twice"),
        (lambda sheet: sheet.drop(columns="best"), "no column 'best'"),
    ],
)
def test_fault_in_a_sheet_is_named(tmp_path, spoil, message):
    sheet, key = draw_sheet(reports(3), 3, 0)
    with pytest.raises(CxrgenError, match=rf"rater0\.csv.*{message}"):
        rates(tmp_path, key, spoil(sheet))


def test_sheet_about_other_reports_is_refused(tmp_path):
    old, _ = draw_sheet(reports(3), 3, 0)
    _, key = draw_sheet(reports(3, ours="Retrained {}."), 3, 0)
    with pytest.raises(CxrgenError, match="not on the current sheet"):
        rates(tmp_path, key, old.assign(best="A"))
