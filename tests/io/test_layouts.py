"""Which column is which: usual names, known layouts, and the user's paths and positions."""

import ast
import json
from graphlib import TopologicalSorter

import pandas
import pytest

from refscore import read_corpus
from tests.cli.samples import delimited, jsonl, lines, save
from tests.support import ROOT

pytestmark = pytest.mark.filterwarnings("error::refscore.RefscoreWarning")

P, R, S = "the model wrote this", "a person wrote this", "it was given this"
CHAT = [{"role": "user", "content": S}, {"role": "assistant", "content": S}, {"role": "user", "content": S}]
LIGHTEVAL = {"query": S, "choices": [S, R], "gold_index": [1]}
ROWS = [
    {"document": S, "highlights": R, "generated_summary": P},
    {"text": S, "summary": R, "prediction": P},
    {"text": S, "label": "news", "summary": R, "predicted_summary": P},
    {"text": R, "pred_text": P},
    {"text": R, "text_predicted": P},
    {"actual_summary": R, "predicted_summary": P},
    {"expected_answer": R, "actual_answer": P},
    {"ref": R, "generated_text": P, "pred_label": "news"},
    {"instruction": S, "output": R, "predict": P},
    {"question": S, "answer": P, "ground_truth": R},
    {"user_input": S, "response": P, "reference": R},
    {"input": S, "actualOutput": P, "expectedOutput": R},
    {"question": S, "answer": R, "model_answer": P},
    {"article": S, "abstract": R, "prediction": P},
    {"answers": {"text": [R], "answer_start": [3]}, "prediction_text": P},
    {"answers": [{"text": R, "answer_start": 3}], "prediction": P},
    {"messages": [{"role": "assistant", "content": [{"type": "text", "text": R}]}], "prediction": P},
    {"messages": [*CHAT, {"role": "assistant", "content": P}], "reference": R},
    {"conversations": [{"from": "human", "value": S}, {"from": "gpt", "value": R}], "prediction": P},
    {"doc": LIGHTEVAL, "model_response": {"text": [S], "text_post_processed": [P]}},
    {"doc": LIGHTEVAL, "model_response": {"text": [P], "text_post_processed": None}},
    {"custom_id": "a", "response": {"body": {"choices": [{"message": {"content": P}}]}}, "ref": R},
    {"translation": {"de": S, "en": R}, "prediction": P},
    {"image/key": "a", "de": {"caption": [S]}, "en": {"caption": [R], "caption/tokenized": [S]}, "pred": P},
]


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def texts(*paths, **options):
    corpus = read_corpus(*paths, **options)
    return (*corpus.systems.values(), corpus.references)


@pytest.mark.parametrize("row", ROWS, ids=" ".join)
def test_layouts_and_usual_names(row):
    pandas.DataFrame([row]).to_parquet("a.parquet")
    for name in ("a.parquet", save("a.jsonl", jsonl([row])), save("a.json", json.dumps([row]))):
        assert texts(name, lang="en") == ([P], [[R]])


def test_a_translation_object_needs_a_language_and_gives_the_source():
    save("a.jsonl", jsonl([{"translation": {"de": S, "en": R}}] * 2))
    with pytest.raises(ValueError, match=r"'translation.de' and 'translation.en' could each be.*lang="):
        read_corpus(references="a.jsonl")
    for options in ({"lang": "en"}, {"lang": "de-en"}, {"reference_column": "translation.en"}):
        corpus = read_corpus(references="a.jsonl", **options)
        assert (corpus.references, corpus.sources) == ([[R]] * 2, [S] * 2)


def test_squads_own_files():
    questions = [{"id": id, "question": S, "answers": [{"text": R}, {"text": id}]} for id in "ab"]
    save("dev.json", json.dumps({"version": "1.1", "data": [{"paragraphs": [{"qas": questions}]}]}))
    save("mine.json", json.dumps({"b": P, "a": S}))
    assert texts("mine.json", references="dev.json") == ([P, S], [[R, "b"], [R, "a"]])


def test_flags_take_paths_positions_and_commas():
    rows = [{"a": {"b": [S, P], "n": at}, "gold, edited": R, "x": S, "meta": {"topic": "t"}} for at in (5, 6)]
    options = {"prediction_column": "a.b.-1", "id_column": "a.n", "extra_columns": "meta.topic"}
    for column in ("gold, edited", "2"):
        corpus = read_corpus(save("a.jsonl", jsonl(rows)), reference_column=column, **options)
        assert (corpus.systems, corpus.references) == ({"a": [P, P]}, [[R], [R]])
        assert (corpus.ids, corpus.column("meta.topic")) == ([5, 6], ["t", "t"])
    assert read_corpus("a.jsonl", reference_column="2,x", **options).references == [[R, S]] * 2
    with pytest.raises(ValueError, match="no column '2,y'"):
        read_corpus("a.jsonl", reference_column="2,y", **options)


def test_tables_without_a_header():
    column = [P, "", "text", "one, two; three", R]
    assert texts(save("a.csv", delimited([text] for text in column))) == (column, None)
    save("b.tsv", lines([f"{P}\t{R}"] * 2))
    with pytest.raises(ValueError, match="It has '1', '2'"):
        read_corpus("b.tsv")
    assert texts("b.tsv", prediction_column="1", reference_column="2") == ([P] * 2, [[R]] * 2)


@pytest.mark.parametrize(
    ("content", "flag"),
    [
        (f"label,pred\npet,{P}\nwild,{S}\npet,{R}\n", "reference_column="),
        (f"target,summary,pred\npet,{R},{P}\n", "reference_column="),
        (f"gold,pred\nno answer,{P}\nno answer,{S}\n", "reference_column="),
        (f'ref,pred\n"{R}\n{S}",{P}\n', "reference_separator="),
        ("name,pred,ref\nA,a,x\nA,b,y\nB,c,y\nB,d,x\n", "system_column='name'"),
    ],
)
def test_a_table_whose_score_would_mean_nothing_is_refused(content, flag):
    with pytest.raises(ValueError, match=flag):
        read_corpus(save("a.csv", content))


def test_systems_may_be_named_like_fields():
    save("a.jsonl", jsonl([{"predictions": {"raw": P, "text": S}, "ref": R}]))
    assert read_corpus("a.jsonl").systems == {"raw": [P], "text": [S]}


def test_a_later_row_is_never_the_header():
    save("a.csv", delimited([("mine", "theirs", "kind"), (P, R, "news"), ("output", "answer", "text")]))
    assert texts("a.csv", prediction_column="1", reference_column="2") == ([P, "output"], [[R], ["answer"]])


def test_a_word_for_a_missing_cell_pads_only_further_references():
    save("a.csv", "pred,ref1,ref2,ref3\na,NA,nan,\nb,x,#N/A,y\nc,,z,NA\n")
    assert read_corpus("a.csv").references == [["NA"], ["x", "y"], ["z"]]


def test_the_command_says_what_it_read(cli):
    save("p.csv", delimited([("image_id", "caption"), (2, P), (1, S)]))
    save("r.jsonl", jsonl({"image_id": at, "gold": text} for at, text in ((1, S), (2, R))))
    status, out, err = cli("score p.csv -r r.jsonl --dry-run")
    assert (status, err) == (0, "")
    assert out.startswith(f"Row 1\n  id: '2'\n  prediction (p): {P!r}\n  reference: {R!r}\nRow 2")
    said = (
        "Read: 2 rows from p.csv (prediction: caption; id: image_id)"
        " and r.jsonl (reference: gold; id: image_id; joined by image_id).\n"
    )
    assert cli.read == said
    for command in ("score", "compare --resamples 20"):
        assert cli(f"{command} p.csv -r r.jsonl -m rouge").status == 0
        assert cli.read == said


def test_imports_form_no_circle():
    source = ROOT / "src"
    graph = {}
    for path in (source / "refscore" / "io").rglob("*.py"):
        nodes = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom)]
        imported = {
            name
            for node in nodes
            for each in node.names
            for name in (node.module, f"{node.module}.{each.name}")
        }
        graph[".".join(path.relative_to(source).with_suffix("").parts)] = imported
    order = list(TopologicalSorter(graph).static_order())
    stages = [f"refscore.io.{name}" for name in ("source", "formats.records", "segments", "join", "corpus")]
    assert sorted(stages, key=order.index) == stages
