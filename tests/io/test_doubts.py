"""Files that could be read in two ways are refused, and their harmless neighbours are read."""

import pytest

from refscore import read_corpus
from tests.cli.samples import delimited, jsonl, lines, save

pytestmark = [pytest.mark.usefixtures("cli"), pytest.mark.filterwarnings("error::refscore.RefscoreWarning")]

TEXTS = ["The mayor opened a bridge.", "Rain closed three schools.", "Our team won the final."]


def records(**columns):
    return jsonl([dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)])


@pytest.mark.parametrize("ids", [["utt1"], ["utt1", "utt2"], ["84-121123-0000"]])
def test_ids_in_a_short_file_are_not_scored_as_words(ids):
    name = save("a.txt", lines(f"{id} {TEXTS[0]}" for id in ids))
    with pytest.raises(ValueError, match="may start with an id"):
        read_corpus(name)
    assert read_corpus(name, input_format="keyed").systems == {"a": TEXTS[:1] * len(ids)}


@pytest.mark.parametrize("text", ["3 dogs play", "COVID-19 cases fell"])
def test_one_line_may_start_with_a_number_or_a_name(text):
    assert read_corpus(save("a.txt", text)).systems == {"a": [text]}


def test_ids_that_have_no_order_say_nothing_about_it():
    name = save("a.jsonl", records(id=["fa3", "0b1", "12e"], prediction=TEXTS))
    assert read_corpus(name, references=save("r.txt", lines(TEXTS))).references == [[text] for text in TEXTS]


@pytest.mark.parametrize(("separator", "flag"), [("\n", "\\n"), (" | ", "|")])
def test_a_separator_is_in_doubt_only_if_the_predictions_lack_it(separator, flag):
    joined = [f"{text}{separator}More words." for text in TEXTS]
    references = save("r.jsonl", records(reference=joined))
    with pytest.raises(ValueError, match="may hold several references"):
        read_corpus(save("a.jsonl", records(prediction=TEXTS)), references=references)
    split = read_corpus("a.jsonl", references=references, reference_separator=flag)
    assert split.references == [[text, "More words."] for text in TEXTS]
    whole = read_corpus(save("a.jsonl", records(prediction=joined)), references=references)
    assert whole.references == [[text] for text in joined]


@pytest.mark.parametrize("column", ["model", "run", "method"])
def test_a_column_names_systems_only_if_a_segment_comes_again(cli, column):
    save("a.jsonl", records(prediction=TEXTS, reference=TEXTS, **{column: "aba"}))
    assert cli.json("score a.jsonl -m chrf", warns=f"differ in {column}")["chrf"] == 1
    save("a.jsonl", records(prediction=TEXTS, reference=[*TEXTS[:2], TEXTS[0]], **{column: "aab"}))
    assert f"--system-column {column}" in cli.error("score a.jsonl -m chrf")


def test_positions_do_not_lose_a_first_row_of_short_answers():
    rows, columns = (
        [["Paris", "Paris"], ["Oslo", "Bergen"]],
        {"prediction_column": "1", "reference_column": "2"},
    )
    with pytest.raises(ValueError, match="line 1 could be a header or data"):
        read_corpus(save("a.csv", delimited(rows)), **columns)
    name = save("a.csv", delimited([["mine", "theirs"], TEXTS[:2]]))
    assert read_corpus(name, **columns).systems == {"a": TEXTS[:1]}


def test_one_column_may_start_with_a_short_sentence():
    assert read_corpus(save("a.csv", lines(["Normal.", *TEXTS]))).systems == {"a": ["Normal.", *TEXTS]}


def test_short_answers_that_excel_lost():
    with pytest.raises(ValueError, match="question marks for letters"):
        read_corpus(save("a.csv", "prediction,reference\n???,???\n??,???\n"))


def test_a_placeholder_in_the_only_row():
    with pytest.raises(ValueError, match="placeholder"):
        read_corpus(save("a.jsonl", records(prediction=TEXTS[:1], target=["answer"])))


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("messages", '[{"role": "assistant", "content": "It rained all day."}]'),
        ("answers", "{'text': ['It rained all day.'], 'answer_start': [0]}"),
        ("translation", "{'de': 'Es regnete.', 'en': 'It rained all day.'}"),
    ],
)
def test_objects_saved_in_a_table_are_not_scored_as_text(column, cell):
    with pytest.raises(ValueError, match="objects that a table saved as text"):
        read_corpus(save("a.csv", delimited([["prediction", column], [TEXTS[0], cell]])))


def test_classes_in_another_script():
    with pytest.raises(ValueError, match="a class"):
        read_corpus(save("a.jsonl", records(prediction=TEXTS, label=["긍정", "부정", "긍정"])))


def test_a_heading_with_an_accent_is_no_sentence():
    name = save("a.csv", delimited([["Übersetzung", "Vorlage"], TEXTS[:2]]))
    assert read_corpus(name, prediction_column="1", reference_column="2").systems == {"a": TEXTS[:1]}


def test_one_column_may_start_with_an_empty_text():
    assert read_corpus(save("a.csv", lines(['""', *TEXTS]))).systems == {"a": ["", *TEXTS]}
