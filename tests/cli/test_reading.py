"""Files as people save them give the clean file's result, or a clear refusal."""

import csv
import gzip
import io
import sys
import unicodedata
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from numpy.testing import assert_allclose

from sklearn_wauc._files import decoding, delimited


def text(table, **options):
    return table.to_csv(index=False, lineterminator="\n", **options)


def binary(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def grouped(table, thousands, mark):
    marks = str.maketrans(",.", thousands + mark)
    amounts = table["amount"].map(lambda x: f"{x:,.2f}".translate(marks))
    return table.assign(amount=amounts)


SAME = {
    "semicolons and decimal commas": lambda t: text(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: text(t, decimal=","),
    "thousands commas": lambda t: text(grouped(t, ",", ".")),
    "thousands points": lambda t: text(grouped(t, ".", ","), sep=";"),
    "thousands spaces": lambda t: text(grouped(t, "\u202f", ","), sep=";"),
    "amounts": lambda t: text(
        t.assign(amount=t["amount"].map("${:,.2f}".format, "ignore"))
    ),
    "percentages": lambda t: text(t.assign(age=(100 * t["age"]).astype(str) + " %")),
    "totals": lambda t: text(t) + "Total,1,2,,\n",
    "bare totals": lambda t: text(t) + f",{t['amount'].sum()},{t['age'].sum()},,\n",
    "totals and more": lambda t: (
        text(t)
        + "Subtotal,1,2,,\nTotal claims,1,,3 towns,\nAverage,1,2,,\nBy Finance,,,,\n"
    ),
    "tabs": lambda t: text(t, sep="\t"),
    "pipes": lambda t: text(t, sep="|"),
    "byte-order mark": lambda t: text(t).encode("utf-8-sig"),
    "utf-16": lambda t: text(t, sep="\t").encode("utf-16"),
    "utf-16 with no mark": lambda t: text(t).encode("utf-16-be"),
    "windows": lambda t: text(t).encode("cp1252"),
    "decomposed accents": lambda t: unicodedata.normalize("NFD", text(t)),
    "crlf": lambda t: text(t).replace("\n", "\r\n"),
    "cr": lambda t: text(t).replace("\n", "\r"),
    "no last line end": lambda t: text(t).rstrip("\n"),
    "empty lines": lambda t: text(t).replace("\n0", "\n\n  \n0"),
    "empty rows": lambda t: text(t) + ",,,,\n" * 3,
    "trailing separators": lambda t: text(t).replace("\n", ",\n"),
    "title": lambda t: "Claims, by outcome\nlabel,outcome\n\n" + text(t),
    "separator line": lambda t: "sep=;\n" + text(t, sep=";"),
    "spaces": lambda t: text(t).replace(",", " , "),
    "spaces before quotes": lambda t: text(t, quoting=1).replace(",", ", "),
    "capitals": lambda t: text(t).upper(),
    "underscores": lambda t: text(t).replace("claim id", "Claim_ID"),
    "NA": lambda t: text(t.replace("", np.nan), na_rep="NA"),
    "#N/A": lambda t: text(t.replace("", np.nan), na_rep="#N/A"),
    "null": lambda t: text(t.replace("", np.nan), na_rep=" NULL"),
    "gzip": lambda t: gzip.compress(text(t).encode()),
    "parquet": lambda t: binary(t.astype({"town": "category"}).to_parquet),
    "xlsx": lambda t: binary(lambda f: t.to_excel(f, index=False, startrow=2)),
}


def save(content):
    Path("data").write_bytes(content.encode() if isinstance(content, str) else content)
    return "data"


@pytest.mark.parametrize("form", SAME)
def test_form_changes_neither_the_model_nor_its_scores(cli, fit, claims, model, form):
    expected = cli("score", model, "claims.csv")
    save(SAME[form](claims))
    found = cli("score", model, "data")
    assert found.table.to_numpy().tolist() == expected.table.to_numpy().tolist()
    assert fit(data="data").status == 0
    assert_allclose(cli("score", "new", "claims.csv").scores, expected.scores)


@pytest.mark.parametrize("form", ["crlf", "gzip", "parquet", "xlsx"])
def test_standard_input(cli, claims, model, form, monkeypatch):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    data = Path(save(SAME[form](claims))).read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Pipe(data)))
    assert cli("score", model, "-").out == cli("score", model, "claims.csv").out


@pytest.mark.parametrize("seed", range(10))
def test_any_cut_into_stretches_reads_as_the_csv_module(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(decoding, "_STRETCH", int(rng.integers(6, 90)))
    pieces = ["a", "é", "7", '"', ",", "\n", "x y"]
    chances = [0.4, 0.2, 0.25, 0.03, 0.04, 0.03, 0.05]
    rows = [
        ["".join(rng.choice(pieces, 3, p=chances)) for _ in "abc"] for _ in range(60)
    ]
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows([list("abc"), *rows])
    texts = decoding.stretches(io.BytesIO(stream.getvalue().encode()), "f", None, False)
    found = delimited.read_delimited(texts, "file", ["a"]).whole()
    assert np.transpose([c.to_pylist() for c in found.columns]).tolist() == rows
    heights = [1 + "".join(row).count("\n") for row in rows]
    assert found.lines.tolist() == (2 + np.cumsum([0, *heights[:-1]])).tolist()


@pytest.mark.parametrize("word", ["\u20ac5", "Zürich", "naïve \u2013 \u201cx\u201d"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-32", "cp1252"]
)
def test_encoding_is_found(word, encoding):
    table = "a;b\n" + "".join(f"{k};{'x' if k % 7 else word}\n" for k in range(40))
    texts = decoding.stretches(io.BytesIO(table.encode(encoding)), "f", None, False)
    assert "".join(texts).lstrip("\ufeff") == table


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding, monkeypatch):
    monkeypatch.setattr(decoding, "_STRETCH", 50)
    table = "a;b\n" * 100 + "1;Zürich\n"
    texts = decoding.stretches(io.BytesIO(table.encode(encoding)), "f", None, False)
    assert "".join(texts) == table


def with_cell(table, column, value):
    table = table.astype({column: object})
    table.loc[7, column] = value
    return table


def aged(table, value, **options):
    return text(table.assign(amount=1, age=value), **options)


REFUSED = {
    "line 9: column 'age' holds 'forty'": lambda t: text(with_cell(t, "age", "forty")),
    "row 9: column 'age' holds '#DIV/0!'": lambda t: binary(
        lambda f: with_cell(t, "age", "#DIV/0!").to_excel(f, index=False)
    ),
    "line 9: column 'age' holds 'inf'": lambda t: text(with_cell(t, "age", "inf")),
    "read with a decimal point": lambda t: text(with_cell(t, "amount", "1,5")),
    "'1,234', where the mark could be": lambda t: aged(t, "1,234"),
    "'1.234', where the mark could be": lambda t: aged(t, "1.234", sep=";"),
    "line 122 has 2 cell": lambda t: text(t) + "999,1",
    "line 122 has 6 cell": lambda t: text(t) + "999,1,5,40,Bern,ok\n",
    "line 122 has a quote that is never": lambda t: text(t) + '9,1,4,B,"ok\n8,1,4,B,ok',
    "100,000 characters": lambda t: text(with_cell(t, "town", "x" * 100_001)),
    "5,005 columns": lambda t: text(t).replace("\n", ",x" * 5000 + "\n"),
    "2 columns named 'age'": lambda t: text(t[[*t, "age"]]),
    "--encoding": lambda t: text(t).replace("Zürich", "Москва").encode("cp1251"),
    "is empty": lambda t: "\n",
    "cut short": lambda t: SAME["gzip"](t)[:-30],
    "cut short or": lambda t: SAME["parquet"](t)[:-30],
    "cut short or damaged": lambda t: SAME["xlsx"](t)[:-30],
    "old or password-protected": lambda t: b"\xd0\xcf\x11\xe0" + bytes(50),
    "formula with no saved result": lambda t: binary(
        lambda f: with_cell(t, "age", "=1+1").to_excel(f, engine="openpyxl")
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusal_names_the_cause(cli, fit, claims, model, message):
    save(REFUSED[message](claims))
    assert message in fit(data="data").error
    assert message in cli("score", model, "data").error


def test_flags_settle_ambiguities(cli, claims, model):
    for mark, value in ("point", 1234), ("comma", 1.234):
        expected = cli("score", model, save(aged(claims, value))).out
        save(aged(claims, "1,234"))
        assert cli("score", model, "data", "--decimal", mark).out == expected
    save(
        text(with_cell(claims, "claim id", "Москва")).replace("ü", "u").encode("cp1251")
    )
    assert "Москва" in cli("score", model, "data", "--encoding", "cp1251").out


def test_sheets_and_padded_ids(cli, claims, model):
    with pd.ExcelWriter("book.xlsx", engine="openpyxl") as book:
        pd.DataFrame(["Read me"]).to_excel(book, sheet_name="Notes")
        for name in "May", "June":
            numbered = claims.astype({"claim id": int})
            numbered.to_excel(book, sheet_name=name, index=False)
    book = openpyxl.load_workbook("book.xlsx")
    for cell in book["June"]["A"]:
        cell.number_format = "000"
    book.save("book.xlsx")
    assert "['May', 'June']" in cli("score", model, "book.xlsx").error
    found = cli("score", model, "book.xlsx", "--sheet", "june")
    assert found.out == cli("score", model, "claims.csv").out


def test_merged_cells_stand_in_each_of_their_rows(cli, claims, model):
    ordered = claims.replace({"town": {"": "Thun"}}).sort_values("town")
    ordered.to_csv("ordered.csv", index=False)
    ordered.set_index(["town", "claim id"]).to_excel("merged.xlsx")
    assert (
        cli("score", model, "merged.xlsx").out == cli("score", model, "ordered.csv").out
    )


def test_parquet_times_periods_and_tags(cli, fit, claims):
    ends = np.where(
        claims.index % 3, np.datetime64("2024-01-01", "us"), np.datetime64("9999-12-31")
    )
    table = pa.table(
        claims.assign(
            seen=pd.to_datetime(
                1_700_000_000 * 10**9 + claims.index * 86_400_000_000_123
            ),
            month=pd.period_range("2015-01", periods=120, freq="M"),
            ends=ends,
            tags=[["a", "b"][: k % 3] for k in claims.index],
        )
    )
    pyarrow.parquet.write_table(table, "plain")
    pyarrow.parquet.write_table(table, "spark", use_deprecated_int96_timestamps=True)
    assert "Dates: seen, month, ends" in fit(data="plain").out
    plain, spark = (
        cli("score", "new", path, "--keep", "ends") for path in ("plain", "spark")
    )
    assert_allclose(plain.scores, spark.scores)
    assert spark.table["ends"][0].startswith("9999-12-31")


def test_other_units_and_lost_zones_need_a_flag(cli, fit, claims):
    at = pd.Series(pd.date_range("2021", periods=120, freq="7h", tz="Asia/Tokyo"))
    claims.assign(at=at).to_csv("zoned.csv", index=False)
    assert fit(data="zoned.csv").status == 0
    save(text(claims.assign(at=at.dt.tz_localize(None))))
    assert "--time-zone" in cli("score", "new", "data").error
    found = cli("score", "new", "data", "--time-zone", "Asia/Tokyo")
    assert_allclose(
        found.scores, cli("score", "new", "zoned.csv", "--in-sample").scores
    )
    save(text(claims.assign(at=at, amount=100 * claims["amount"])))
    assert "--any-units" in cli("score", "new", "data").error
    assert len(cli("score", "new", "data", "--any-units").scores) == 120
