"""A file as it is really saved scores as the clean one does, or gets a message that names the cause."""

import csv
import datetime
import gzip
import io
import json
import os
import sys
import threading

import pandas
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from refscore import RefscoreError, read_corpus
from tests.cli.samples import (
    CELLS,
    HEADER,
    IDS,
    PREDICTIONS,
    RECORDS,
    REFERENCES,
    ROWS,
    bleu,
    delimited,
    jsonl,
    lines,
    save,
    workbook,
)

CSV = delimited([HEADER, *CELLS])
JSONL = jsonl(RECORDS)


def parquet(records):
    output = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), output)
    return output.getvalue()


def with_lists(write):
    return delimited([["prediction", "references"], *([text, write(group)] for _, text, group in ROWS)])


SAME = {
    "clean.jsonl": JSONL,
    "clean.csv": CSV,
    "clean.tsv": delimited([HEADER, *CELLS], delimiter="\t"),
    "clean.json": json.dumps(RECORDS, indent=2),
    "clean.parquet": parquet(RECORDS),
    "clean.xlsx": workbook(data=[HEADER, *CELLS]),
    "zipped.jsonl.gz": gzip.compress(JSONL.encode()),
    "zipped.CSV.GZ": gzip.compress(CSV.encode("utf-16")),
    "bom.jsonl": JSONL.encode("utf-8-sig"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf-16.json": json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"),
    "utf-16-without-mark.csv": CSV.encode("utf-16-be"),
    "utf-32.jsonl": JSONL.encode("utf-32"),
    "excel-unicode-text.txt": delimited([HEADER, *CELLS], dialect="excel-tab").encode("utf-16"),
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "blank-lines.jsonl": JSONL.replace("\n", "\r\n \r\n"),
    "semicolons.csv": "sep=;\n" + delimited([HEADER, *CELLS], delimiter=";"),
    "all-quoted.tsv": delimited([HEADER, *CELLS], delimiter="\t", quoting=csv.QUOTE_ALL),
    "never-quoted.tsv": lines("\t".join(map(str, row)) for row in [HEADER, *CELLS]),
    "title.csv": delimited([["Predictions"], [], HEADER, *CELLS[:2], [], ["", "", "", ""], *CELLS[2:]]),
    "words.csv": delimited([["ID", "Hypothesis ", "Reference 1", "REFERENCE-2"], *CELLS]),
    "reversed.csv": delimited(row[::-1] for row in [HEADER, *CELLS]),
    "same-names.csv": delimited([["", "pred", "ref", "ref"], *CELLS]),
    "spaced.csv": lines(", ".join(delimited([[cell]]).strip() for cell in row) for row in [HEADER, *CELLS]),
    "ragged.csv": delimited([[*HEADER, "reference_3"], *CELLS]),
    "json-lists.csv": with_lists(json.dumps),
    "python-lists.csv": with_lists(repr),
    "numpy-lists.csv": with_lists(lambda group: "[" + "\n ".join(map(repr, group)) + "]"),
    "padded-lists.csv": with_lists(lambda group: f" {[*group, None]}"),
    "padded-json-lists.csv": with_lists(lambda group: json.dumps([*group, None])),
    "lists-of-one.jsonl": jsonl({**record, "prediction": [record["prediction"]]} for record in RECORDS),
    "images.parquet": parquet([{**record, "image": {"bytes": b"\xff"}} for record in RECORDS]),
    "title.xlsx": workbook(
        notes=[["Read me"]], data=[[None, "Run 4"], [], *([None, *row] for row in [HEADER, *CELLS])]
    ),
    "array.jsonl": json.dumps(RECORDS),
    "lines.json": JSONL,
    "wrapped.json": json.dumps({"model": "large", "data": RECORDS}),
    "columns.json": json.dumps({"predictions": PREDICTIONS, "references": REFERENCES}),
    "named-columns.json": json.dumps(
        {"model": "large", "predictions": PREDICTIONS, "references": REFERENCES}
    ),
    "pandas.json": json.dumps(
        {"prediction": dict(enumerate(PREDICTIONS)), "references": dict(enumerate(REFERENCES))}
    ),
    "pandas-split.json": pandas.DataFrame(RECORDS).to_json(orient="split"),
    "pandas-split-without-index.json": pandas.DataFrame(RECORDS).to_json(orient="split", index=False),
    "pandas-table.json": pandas.DataFrame(RECORDS).to_json(orient="table"),
    "by-id.json": json.dumps(dict(zip(IDS, RECORDS, strict=True))),
    "csv-without-ending": CSV,
    "jsonl-without-ending": JSONL,
}


@pytest.mark.parametrize("name", SAME)
def test_scores_as_the_clean_file(cli, name):
    assert cli.json("score", save(name, SAME[name]), "-m", "bleu") == bleu()
    corpus = read_corpus(name)
    assert (*corpus.systems.values(), corpus.references) == (PREDICTIONS, REFERENCES)


@pytest.mark.parametrize(
    "name", ["clean.jsonl", "clean.csv", "zipped.jsonl.gz", "clean.parquet", "clean.xlsx"]
)
def test_standard_input(cli, name):
    content = SAME[name].encode() if isinstance(SAME[name], str) else SAME[name]
    assert cli.json("score -m bleu", stdin=content) == bleu()


def test_a_named_pipe(cli):
    os.mkfifo("pipe")
    writer = threading.Thread(target=save, args=("pipe", JSONL))
    writer.start()
    assert cli.json("score pipe -m bleu") == bleu()
    writer.join()


@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_parallel_text_keeps_empty_lines(cli, ending, encoding):
    for name, texts in zip(
        ("hyp.de", "a.de", "b.txt"), (PREDICTIONS, *zip(*REFERENCES, strict=True)), strict=True
    ):
        save(name, lines(texts).replace("\n", ending).encode(encoding))
    assert cli.json("score --predictions hyp.de --references a.de b.txt -m bleu") == bleu()
    assert cli.json("score -r a.de -r b.txt -m bleu", stdin=lines(PREDICTIONS).encode()) == bleu()


def test_only_a_line_feed_ends_a_line(cli):
    texts = ["a\u2028b", "c\x0cd\x85e", "f\rg"]
    assert read_corpus(save("hyp.txt", lines(texts))).systems == {"hyp": texts}


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp949", "고양이가 창가에서 낮잠을 잔다"),
        ("cp932", "黒い猫が窓の近くで静かに昼寝をしている"),
        ("gb18030", "一只猫在窗边的桌子上安静地睡觉"),
        ("cp1251", "кошка спит на подоконнике"),
        ("cp1252", "Le café est très bon ce matin"),
    ],
)
def test_windows_code_pages_are_recognised_with_a_warning(cli, encoding, text):
    save("hyp.csv", f"id,prediction\r\n1,{text}\r\n".encode(encoding))
    save("ref.txt", text)
    command = "score hyp.csv -r ref.txt -m bleu --tokenizer char"
    assert cli.json(command, warns=f"read as {encoding}")["bleu"] == pytest.approx(1)
    assert cli.json(command, "--encoding", encoding)["bleu"] == pytest.approx(1)


def test_an_encoding_that_does_not_fit_is_refused_by_line(cli):
    content = "très bon\nand then a line with one bad byte: ".encode() + b"\xe9 \n"
    assert "hyp.txt, line 2 is not valid UTF-8" in cli.error(
        "score --encoding utf-8", save("hyp.txt", content)
    )


def test_stray_quotes_in_a_tsv_swallow_no_rows(cli):
    save("a.tsv", 'prediction\treference\n"Wait\tone\nplease"\ttwo\n')
    assert read_corpus("a.tsv").systems == {"a": ['"Wait', 'please"']}


def test_text_that_looks_like_json(cli):
    text = '{"answer": "a b"}\n'
    save("ref.txt", text)
    command = "score -r ref.txt -m bleu --input-format text"
    assert cli.json(command, stdin=text.encode())["bleu"] == 1


@pytest.mark.parametrize(
    ("name", "content", "flag", "value"),
    [
        ("a.txt", "eine Katze\ta cat\nein Hund\ta dog\n", "--input-format", "text"),
        ("a.txt", "Reference\na dog\n", "--input-format", "text"),
        ("a.txt", "a ??? ?? ??\na ?? ???\n", "--encoding", "utf-8"),
        ("a.csv", "ref\na cat | one cat\na dog | one dog\n", "--reference-separator", "|"),
        ("a.csv", 'references\n"a cat\none cat"\n"a dog\none dog"\n', "--reference-separator", r"\n"),
        (
            "a.csv",
            "text,gist\nall about a cat,a big cat\nall about a dog,a dog\n",
            "--reference-column",
            "gist",
        ),
        ("a.csv", "label,gist\npet,a big cat\nwild,a big dog\n", "--reference-column", "gist"),
        ("a.csv", "target,gist\nanswer,a cat\nanswer,a dog\n", "--reference-column", "2"),
    ],
)
def test_references_with_two_readings_are_refused_until_a_flag_settles_it(cli, name, content, flag, value):
    command = "score -m rouge", save("hyp.txt", "a cat\na dog\n"), "-r", save(name, content)
    assert flag in cli.error(*command)
    assert cli(*command, flag, value).status == 0


def test_references_in_one_cell(cli):
    expected = [["a cat", "one cat"]]
    with pytest.warns(UserWarning, match="were split at each"):
        assert read_corpus(references=save("a.txt", "a cat ||| one cat\n")).references == expected
    assert read_corpus(references="a.txt", reference_separator="none").references == [["a cat ||| one cat"]]
    save("a.csv", 'summary\n"a cat\none cat"\n')
    assert read_corpus(references="a.csv").references == [["a cat\none cat"]]
    assert read_corpus(references="a.csv", reference_separator=r"\n").references == expected


def test_numbers_for_texts_get_a_note(cli):
    cli.json("score -m rouge", save("a.csv", "pred,target\nzero,0\none,1\n"), warns="are numbers")


def test_a_fact_about_the_prediction_is_no_system(cli):
    save("a.csv", "output,pred_score,reference\na b c d,0.5,a b c d\n")
    assert cli.json("score a.csv -m bleu")["bleu"] == 1


def test_a_row_of_totals_is_left_out(cli):
    save("a.csv", CSV + "Total,,,\n")
    assert cli.json("score a.csv -m bleu", warns="first a.csv, line 9") == bleu()


def test_workbook_cells_that_are_not_text(cli):
    save("a.xlsx", workbook(data=[["prediction"], [42], ["=1+1"], [True], [0.5]]))
    assert read_corpus("a.xlsx").systems == {"a": ["42", "=1+1", "TRUE", "0.5"]}


def test_texts_that_a_workbook_converted_are_pointed_out(cli):
    save("a.xlsx", workbook(data=[["prediction"], ["a"], [datetime.date(2024, 3, 4)], ["#N/A"]]))
    with pytest.warns(UserWarning, match="row 3 stores a text as a date.*'2024-03-04'"):
        read_corpus("a.xlsx")


@pytest.mark.parametrize("columns", [slice(None), slice(1, 3)])
def test_choosing_a_sheet(cli, columns):
    save("a.xlsx", workbook(dev=[row[columns] for row in (HEADER, *CELLS)], test=[HEADER, *CELLS]))
    assert "--sheet" in cli.error("score a.xlsx")
    assert "Did you mean 'test'" in cli.error("score a.xlsx --sheet tests")
    assert cli.json("score a.xlsx --sheet test -m bleu") == bleu()


def test_flags_override_the_usual_names(cli):
    save("a.csv", delimited([["reference", "mine", "Gold A", "prediction"], *CELLS]))
    assert (
        cli.json("score a.csv -m bleu --prediction-column mine --reference-column gold_a prediction")
        == bleu()
    )


def test_a_vague_name_beside_unknown_sentences_is_refused(cli):
    save("a.jsonl", jsonl([{"text": "a b c d", "mine": "x y z", "references": ["a b c d"]}]))
    assert "'text' and 'mine' could each be the prediction" in cli.error("score a.jsonl")
    assert cli.json("score a.jsonl -m bleu --prediction-column text")["bleu"] == 1


GOOD = '{"prediction": "a", "references": ["a"]}\n'
REFUSED = [
    ("a.jsonl", GOOD + "\n" + '{"prediction": "a",\n', "a.jsonl, line 3 is not valid JSON"),
    (
        "a.jsonl",
        GOOD + '\n{"prediction": null, "references": ["a"]}',
        "line 3: the prediction must be a string",
    ),
    ("a.jsonl", GOOD + '{"prediction": "a", "references": ["a", 7]}', "line 2: reference 2 must be a string"),
    ("a.jsonl", GOOD + '{"prediction": "a", "references": []}', "line 2: the row has no references"),
    (
        "a.jsonl",
        GOOD + '{"prediction": "\\ud800", "references": "a"}',
        "line 2: the prediction is not valid Uni",
    ),
    ("a.jsonl", GOOD + '{"output": "a", "references": ["a"]}', "line 2 has no 'prediction'"),
    ("a.jsonl", GOOD + '{"prediction": "a"}', "line 2 has no 'references'"),
    ("a.jsonl", GOOD + "[" * 100_000, "line 2 is nested too deeply"),
    ("a.jsonl", '{"prediction": "a"}\n', "--references"),
    ("a.json", f"[{GOOD}, {GOOD.replace('[', '[0.5, ')}]", "a.json, item 2: reference 1 must be a string"),
    ("a.json", '{"predictions": ["a"], "references": ["a", "b"]}', "'references' has 2"),
    ("a.json", '{"columns": ["pred", "ref"], "data": [["a"]]}', "a.json is not a whole data frame"),
    ("a.json", '{"columns": ["ref", "ref"], "data": [["a", "b"]]}', "duplicate key or id, 'ref'"),
    ("a.json", "[]", "a.json has no rows"),
    ("a.csv", "", "a.csv is empty"),
    ("a.csv", "prediction,reference\n", "a.csv has no rows"),
    ("a.csv", "mine,reference\na,a\n", "line 2 has no prediction column. It has 'mine', 'reference'"),
    ("a.csv", "pred,hyp,reference\na,b,a\n", "'pred' and 'hyp' could each be the prediction"),
    ("a.csv", "pred,reference,references\na,a,a\n", "could each be the reference"),
    ("a.csv", "pred,references\na,['a' ... 'z']\n", "line 2: the list of references"),
    ("a.csv", "pred,pred,reference\na,b,a\n", "could each be the prediction"),
    (
        "a.csv",
        "prediction,reference\na,a\nwell, then,b\n",
        "line 3 does not have the table's 2 columns: it starts 'well'",
    ),
    ("a.csv", "prediction,reference\na,a\nalone\n", "2 columns: it starts 'alone'"),
    ("a.csv", 'prediction,reference\na,a\n"open,b\nc,c\n', "line 3 is not valid CSV"),
    ("a.csv", f'prediction,reference\n"a\nb",a\n{"x" * 200_001},b\n', "line 4: the prediction has 200,001"),
    ("a.jsonl.gz", gzip.compress(JSONL.encode())[:-20], "damaged or cut-off gzip"),
    ("a.parquet", parquet(RECORDS)[:-20], "not a Parquet file, or is damaged"),
    ("a.xlsx", workbook(data=[HEADER, *CELLS])[:-50], "not an xlsx workbook, or is damaged"),
    ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(100), "Save it as .xlsx"),
]


@pytest.mark.parametrize(("name", "content", "message"), REFUSED, ids=[case[2] for case in REFUSED])
def test_refusals_name_the_place_and_the_cause(cli, name, content, message):
    assert message in cli.error("score -m bleu -o t.tex --segments s.csv", save(name, content))


def test_paths_that_are_no_files(cli):
    assert "There is no file nope.jsonl" in cli.error("score nope.jsonl")
    assert "is a folder" in cli.error("score .")
    assert "only one file" in cli.error("score - -r -")


AWKWARD = st.text("ab ,;\t|\"'\n\r\\é한\u2028", max_size=8).map(lambda text: f"x{text}")


@settings(max_examples=60)
@given(st.lists(st.tuples(AWKWARD, AWKWARD), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, rows, separator):
    # In TSV, a cell with both can be the same bytes as two rows with a stray quote each.
    assume(separator != "\t" or not any("\t" in cell and "\n" in cell for row in rows for cell in row))
    path = tmp_path_factory.getbasetemp() / "written.csv"
    save(path, delimited([("prediction", "reference"), *rows], delimiter=separator, lineterminator="\r\n"))
    corpus = read_corpus(path, id_column="none", reference_separator="none")
    assert list(zip(corpus.systems["written"], corpus.references, strict=True)) == [(a, [b]) for a, b in rows]


@pytest.mark.filterwarnings("ignore::refscore.RefscoreWarning")
@settings(max_examples=300)
@given(st.sampled_from(sorted(SAME)), st.integers(0, 10_000), st.binary(max_size=3), st.booleans())
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path_factory, name, at, junk, cut):
    content = SAME[name].encode() if isinstance(SAME[name], str) else SAME[name]
    at %= len(content)
    path = save(
        tmp_path_factory.getbasetemp() / name, content[:at] + junk + (b"" if cut else content[at + 1 :])
    )
    try:
        outcome = str(read_corpus(path)) + name
    except RefscoreError as error:
        outcome = str(error)
    assert name in outcome


@pytest.mark.parametrize("at", range(3))
def test_a_bare_quote_in_one_tsv_row_leaves_the_others_alone(cli, at):
    rows = [('"a ""b"""\t"c, d"', 'a "b"'), ('"two\nlines"\t"x"', "two\nlines")]
    rows.insert(at, ('a 12" pizza\t"Big" pie', 'a 12" pizza'))
    corpus = read_corpus(save("a.tsv", lines(["prediction\treference", *(line for line, _ in rows)])))
    assert corpus.systems == {"a": [text for _, text in rows]}


def test_a_corpus_can_keep_the_quotes_around_whole_cells(cli):
    save("a.tsv", 'prediction\treference\n"Go."\tx\na 12" pizza\ty\n')
    assert read_corpus("a.tsv").systems == {"a": ["Go.", 'a 12" pizza']}
    assert read_corpus("a.tsv", input_format="unquoted-tsv").systems == {"a": ['"Go."', 'a 12" pizza']}


def test_repeated_warnings_are_counted(cli):
    status, _, err = cli("score -m rouge", save("a.csv", "pred,ref\na cat,the cat\n" * 481))
    assert (status, err.count("repeat the header"), "480, first" in err) == (0, 1, True)


def test_valid_utf_8_is_read_without_chardet(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "chardet", None)
    texts = ["+ADw- ~{<:Ky~} \x1b$B", "Ã© é"]
    assert read_corpus(save("a.txt", lines(texts)), encoding="cp1252").systems == {"a": texts}


def test_one_late_letter_decides_the_encoding(cli):
    texts = ["the dog runs"] * 20_000 + ["Le café est très bon ce matin"]
    with pytest.warns(UserWarning, match="read as cp1252"):
        assert read_corpus(save("a.txt", lines(texts).encode("cp1252"))).systems == {"a": texts}
