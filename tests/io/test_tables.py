"""Tables as people save them, and tables that are safe to open."""

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import silversmith as ss

CLEAN = "case,rater name,seconds\n007,Zoë,1.5\n010,Müller,1234.25\nNA,Bo,\n"
EXPECTED = [["007", "Zoë", 1.5], ["010", "Müller", 1234.25], ["NA", "Bo", -1]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def read(path):
    table = ss.read_table(path, required=["case", "rater_name"], numbers=["seconds"])
    return table[["case", "rater_name", "seconds"]].fillna(-1).to_numpy().tolist()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " | ").encode(),
        GERMAN.encode(),
        GERMAN.replace("1234", "1.234").encode(),
        f"sep=;\n{GERMAN}".encode(),
        CLEAN.replace("1.5", '"1,5"').replace("1234.25", '"1234,25"').encode(),
        CLEAN.replace("1234.25", '"1,234.25"').encode(),
        f"Reader study, May, by case, all raters, final\n\n{CLEAN},,\n\n".encode(),
        CLEAN.replace("case,rater name", " CASE , Rater-Name").encode(),
        CLEAN.replace("rater name", "RaterName").encode(),
        CLEAN.replace("\n", ",,\n").replace("007", '="007"').encode(),
    ],
)
def test_every_way_of_saving_gives_the_same_table(tmp_path, saved):
    (tmp_path / "a.csv").write_bytes(saved)
    assert read(tmp_path / "a.csv") == EXPECTED


def test_workbook_with_a_cover_a_title_and_padded_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this study"])
    sheet = book.create_sheet()
    for row in [["Results"], [], ["Case", "Rater name", "Seconds"], [7, "Zoë", 1.5], *EXPECTED[1:]]:
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == EXPECTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("case,seconds\na,1\n", "no column rater_name"),
        ("case,rater name,Case\n", "two columns case"),
        ("case,rater name,seconds\na,b,1,5\n", "more cells on line 2"),
        (
            "case;rater name;seconds\na;b;1,234\n",
            "'1,234' for seconds on line 2.*decimals or thousands",
        ),
        ("case;rater name;seconds;dice\na;b;1.234;0,5\n", "other columns have decimal commas"),
        ("case;rater name;seconds\na;b;1,5\na;b;2.5\n", "Use one mark"),
        ("case,rater name,seconds\na,b,1\na,b,slow\n", "'slow' for seconds on line 3"),
        ('case,rater name,seconds\na,"b,1\nc,d,2\n', "quot"),
    ],
)
def test_what_cannot_be_read_surely_is_named(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(ss.InputError, match=rf"a\.csv.*{cause}"):
        read(tmp_path / "a.csv")


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "a\r=1"])
def test_text_never_becomes_a_formula(tmp_path, text):
    table = pd.DataFrame({"case": [text, "007"], text: [-1.5, 2]})
    saved = pd.read_csv(ss.write_table(table, tmp_path / "a.csv"), dtype=str, header=None)
    assert saved.shape == (3, 2)
    assert not {saved[0][1][0], saved[1][0][0]} & set("=+-@\t\r ")
    assert (saved[0][2], saved[1][1]) == ("007", "-1.5")
    sheet = openpyxl.load_workbook(ss.write_table(table, tmp_path / "a.xlsx")).active
    assert [sheet[at].data_type for at in ("A2", "B1", "A3", "B2")] == ["s", "s", "s", "n"]
    assert sheet["A3"].value == "007"


@given(
    st.lists(st.text("=+-@'\",;|\n0ae é€中", min_size=1).map(str.strip).filter(bool), min_size=1)
)
def test_any_text_survives_being_written_and_read(tmp_path_factory, names):
    path = tmp_path_factory.mktemp("table") / "a.csv"
    ss.write_table(pd.DataFrame({"case": names, "rater": "a"}), path)
    assert ss.read_table(path, required=["case", "rater"])["case"].tolist() == names
