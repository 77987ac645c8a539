"""Several files, and several systems in one file."""

import json

import pandas
import pytest

from refscore import read_corpus
from refscore._runtime.messages import Place
from refscore.io.corpus import CorpusReader
from tests.cli.samples import IDS, PREDICTIONS, RECORDS, REFERENCES, ROWS, bleu, delimited, jsonl, lines, save

OTHERS = [text + " too" for text in PREDICTIONS]
RESULTS = [{"image_id": id, "caption": text} for id, text, _ in ROWS]
ANNOTATIONS = {
    "info": {"description": "Made up"},
    "images": [{"id": id} for id in IDS],
    "annotations": [
        {"id": 100 * turn + id, "image_id": id, "caption": group[turn]}
        for turn in range(2)
        for id, _, group in reversed(ROWS)
    ],
}


@pytest.fixture
def coco(cli):
    save("gold.json", json.dumps(ANNOTATIONS))
    return lambda results: f"score {save('mine.json', json.dumps(results))} -r gold.json -m bleu"


@pytest.mark.parametrize("spell", [int, str, float, "{:012}".format, " {}.0".format])
def test_coco_files_are_joined_by_id_however_it_is_spelt(cli, coco, spell):
    assert cli.json(coco([{**each, "image_id": spell(each["image_id"])} for each in RESULTS])) == bleu()


def test_results_that_number_their_own_rows(cli, coco):
    results = [{"id": 8 - id, "image_id": id, "prediction": text} for id, text, _ in ROWS]
    assert cli.json(coco(results)) == bleu()


def test_results_for_some_of_cocos_images(cli, coco):
    found = cli.json(coco(RESULTS[:3]), warns="mine.json lacks 4 of the ids in gold.json")
    assert found == bleu(PREDICTIONS[:3], REFERENCES[:3])


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (RESULTS[1], "mine.json, item 8 has a duplicate image_id, 2"),
        ({"image_id": 99, "caption": "a"}, "item 8 has the image_id 99, which gold.json lacks"),
        ({"caption": "a"}, "item 8 is missing its image_id"),
    ],
)
def test_bad_ids(cli, coco, extra, message):
    assert message in cli.error(coco([*RESULTS, extra]))


def test_references_without_a_prediction_need_subset(cli):
    save("gold.jsonl", jsonl(RECORDS))
    save("mine.csv", delimited([("id", "prediction"), *(row[:2] for row in ROWS[:3])]))
    assert "The first is 4 (line 4)" in cli.error("score mine.csv -r gold.jsonl")
    assert cli.json("score mine.csv -r gold.jsonl -m bleu --subset") == bleu(PREDICTIONS[:3], REFERENCES[:3])


def test_duplicate_ids(cli):
    save("twice.jsonl", jsonl([*RECORDS, RECORDS[0]]))
    save("once.jsonl", jsonl(RECORDS))
    assert "twice.jsonl, line 8 has a duplicate id, 1" in cli.error("score once.jsonl -r twice.jsonl")
    cli.json("score twice.jsonl -m bleu", warns="twice.jsonl, line 8 has a duplicate id, '1'")
    cli.json("score twice.jsonl -m bleu --id-column none")
    assert "duplicate key or id, '1'" in cli.error("score", save("a.json", '{"1": "a", "1": "b"}'))


@pytest.mark.parametrize("wrap", [lambda text: text, lambda text: {"caption": text}])
def test_pycocoevalcaps_dictionaries(cli, wrap):
    save("res.json", json.dumps({id: [wrap(text)] for id, text, _ in ROWS}))
    save("gts.json", json.dumps({id: list(map(wrap, group)) for id, _, group in reversed(ROWS)}))
    assert cli.json("score res.json -r gts.json -m bleu") == bleu()


@pytest.mark.parametrize("column", ["filename", "key", "studyId", "study_id"])
def test_rows_in_another_order_are_not_joined_in_order(cli, column):
    save("mine.csv", delimited([(column, "prediction"), *(row[:2] for row in ROWS)]))
    gold = [{column: id, "references": group} for id, _, group in ROWS]
    command = "score mine.csv -r gold.jsonl -m bleu"
    save("gold.jsonl", jsonl(gold))
    assert cli.json(command) == bleu()
    save("gold.jsonl", jsonl(gold[::-1]))
    assert cli.json(command) == bleu()
    assert cli.json(command, "--id-column", column) == bleu()
    assert cli.json(command, "--id-column", "none") == bleu(PREDICTIONS, REFERENCES[::-1])


def test_a_row_number_is_not_joined_to_an_image_id(cli):
    save("mine.jsonl", jsonl({"id": 8 - id, "image_id": id, "prediction": text} for id, text, _ in ROWS))
    save("gold.jsonl", jsonl({"image_id": id, "references": group} for id, _, group in ROWS))
    assert cli.json("score mine.jsonl -r gold.jsonl -m bleu") == bleu()
    assert cli.json("score mine.jsonl -r gold.jsonl -m bleu --id-column image_id") == bleu()


def test_row_numbers_do_not_hide_image_ids_that_differ(cli):
    mine = [{"id": at, "image_id": id, "prediction": text} for at, (id, text, _) in enumerate(ROWS)]
    gold = [{"id": at, "image_id": id, "references": group} for at, (id, _, group) in enumerate(ROWS[::-1])]
    command = f"score {save('mine.jsonl', jsonl(mine))} -r {save('gold.jsonl', jsonl(gold))} -m bleu"
    assert "mine.jsonl, line 1 has the image_id 1 and gold.jsonl, line 1 has 7" in cli.error(command)
    assert cli.json(command, "--id-column", "image_id") == bleu()
    assert cli.json(command, "--id-column", "id") == bleu(PREDICTIONS, REFERENCES[::-1])


@pytest.mark.parametrize("orient", ["columns", "split"])
def test_a_data_frames_index_is_the_id_only_if_no_column_is(cli, orient):
    mine = pandas.DataFrame({"image_id": IDS, "prediction": PREDICTIONS})
    gold = pandas.DataFrame({"image_id": IDS[::-1], "references": REFERENCES[::-1]})
    for prepare in (lambda frame: frame, lambda frame: frame.set_index("image_id")):
        prepare(mine).to_json("mine.json", orient=orient)
        prepare(gold).to_json("gold.json", orient=orient)
        assert cli.json("score mine.json -r gold.json -m bleu") == bleu()


def test_a_data_frames_row_numbers_do_not_hide_file_names_that_differ(cli):
    pandas.DataFrame({"filename": IDS, "prediction": PREDICTIONS}).to_json("mine.json")
    pandas.DataFrame({"filename": IDS[::-1], "references": REFERENCES[::-1]}).to_json("gold.json")
    assert cli.json("score mine.json -r gold.json -m bleu") == bleu()
    assert cli.json("score mine.json -r gold.json -m bleu --id-column filename") == bleu()


@pytest.mark.parametrize("ids", [lambda id: {"imgid": 8 - id, "cocoid": id}, lambda id: {"imgid": id}])
def test_karpathys_splits(cli, ids):
    images = [
        {**ids(id), "split": "test", "sentences": [{"tokens": ["unused"], "raw": text} for text in group]}
        for id, _, group in reversed(ROWS)
    ]
    save("gold.json", json.dumps({"images": images, "dataset": "made up"}))
    save("mine.json", json.dumps(RESULTS[:3]))
    found = cli.json("score mine.json -r gold.json -m bleu", warns="Only the images that have")
    assert found == bleu(PREDICTIONS[:3], REFERENCES[:3])


def test_ids_that_are_unrelated_are_refused(cli):
    save("mine.json", json.dumps(RESULTS))
    save("gold.jsonl", jsonl({"image": f"{id}.jpg", "references": group} for id, _, group in ROWS))
    assert "--id-column none" in cli.error("score mine.json -r gold.jsonl")
    assert cli.json("score mine.json -r gold.jsonl -m bleu --id-column none") == bleu()


def test_unequal_line_counts(cli):
    save("short.txt", "a\nb\n")
    save("long.txt", "a\nb\nc\nd\n")
    expected = "short.txt has 2 rows and long.txt has 4, so long.txt, line 3 has no partner."
    assert expected in cli.error("score short.txt -r long.txt")
    assert expected in cli.error("score long.txt -r short.txt")
    assert "has 3" in cli.error("score short.txt -r", save("shifted.txt", "a\n\nb\n"))


def test_extra_blank_lines_at_the_end_are_left_out(cli):
    save("plain.txt", "a b c d\n\n")
    save("padded.txt", "a b c d\n\n \n\n")
    for files in ("plain.txt -r padded.txt", "padded.txt -r plain.txt"):
        found = json.loads(cli(f"score {files} -m rouge --json").out)
        assert found["rouge1"] == 0.5


def test_an_error_names_the_file_that_holds_the_text(cli):
    save("a.txt", "a\nb\n")
    save("huge.txt", "a\n" + "b" * 200_001)
    assert "huge.txt, line 2: the reference has 200,001" in cli.error("score a.txt -r a.txt huge.txt")
    assert "huge.txt, line 2: the prediction has 200,001" in cli.error("compare a.txt huge.txt -r a.txt")


def long_form(label):
    rows = [
        {"id": label(id, name), "system": name, "prediction": text, "references": group}
        for name, texts in (("old", PREDICTIONS), ("new", OTHERS))
        for id, text, group in zip(IDS, texts, REFERENCES, strict=True)
    ]
    return [save("long.jsonl", jsonl(rows[:7] + rows[:6:-1]))]


def wide_form(old, new):
    cells = ([a, b, *group] for a, b, group in zip(PREDICTIONS, OTHERS, REFERENCES, strict=True))
    return [save("wide.csv", delimited([[old, new, "ref1", "ref2"], *cells]))]


def two_files():
    others = [{**record, "prediction": text} for record, text in zip(RECORDS, OTHERS, strict=True)]
    return [save("old.jsonl", jsonl(RECORDS)), save("new.jsonl", jsonl(reversed(others)))]


@pytest.mark.parametrize(
    ("write", "options"),
    [
        (two_files, {}),
        (lambda: long_form(lambda id, _: id), {}),
        (lambda: long_form("{}-{}".format), {}),
        (lambda: wide_form("pred_old", "pred_new"), {}),
        (lambda: wide_form("old", "new"), {"prediction_column": ["old", "new"]}),
    ],
)
def test_ways_to_hold_several_systems(cli, write, options):
    corpus = read_corpus(*write(), **options)
    assert corpus.systems == {"old": PREDICTIONS, "new": OTHERS}
    assert corpus.references == REFERENCES


def test_score_pools_systems_only_on_request(cli):
    (name,) = long_form(lambda id, _: id)
    assert "--system-column system" in cli.error("score", name)
    assert cli.json("score -m bleu --system-column none", name) == bleu(PREDICTIONS + OTHERS, REFERENCES * 2)
    assert cli.json("score -m bleu --system-column system", name) == {
        "old": bleu(),
        "new": bleu(OTHERS),
    }


def test_pooled_systems_never_pass_unnoticed(cli):
    (name,) = long_form("{}-{}".format)
    assert "--system-column" in cli.error("score -m bleu --report a.html", name)
    assert "--system-column" in cli.error("compare -m bleu", save("a.txt", "a\n" * 14), name)
    save("runs.csv", "id,epoch,pred,ref\n1,1,a,c\n1,2,b,c\n")
    assert "--system-column" in cli.error("score runs.csv")
    assert list(read_corpus("runs.csv", system_column="epoch").systems) == ["1", "2"]
    (name,) = long_form(lambda id, _: id)
    assert "--system-column" in cli.error("correlate", name, "-r", save("gold.jsonl", jsonl(RECORDS)))
    assert "duplicate id" in cli("idf -o a.idf", name).err


def test_systems_with_one_file_name_are_told_apart_by_folder(cli):
    corpus = read_corpus(save("old/hyp.txt", lines(PREDICTIONS)), save("new/hyp.txt", lines(OTHERS)))
    assert list(corpus.systems) == ["old/hyp.txt", "new/hyp.txt"]


def test_systems_must_share_their_rows(cli):
    plain = [{"prediction": text, "references": group} for _, text, group in ROWS]
    save("old.jsonl", jsonl(plain))
    save("new.jsonl", jsonl(reversed(plain)))
    assert "new.jsonl, line 1 has other references than old.jsonl, line 1" in cli.error(
        "compare old.jsonl new.jsonl"
    )
    save(
        "gap.jsonl",
        jsonl({"predictions": dict.fromkeys(names, "a"), "references": "a"} for names in ("ab", "a")),
    )
    for command in ("score", "compare"):
        assert "line 2 has no prediction for the system 'b'" in cli.error(command, "gap.jsonl")


def shuffled_files(mine, gold):
    """Save the rows with further columns, the references in reverse order."""
    save("mine.jsonl", jsonl({**mine(at), "prediction": text} for at, text in enumerate(PREDICTIONS)))
    rows = [{**gold(at), "references": group} for at, group in enumerate(REFERENCES)]
    save("gold.jsonl", jsonl(rows[::-1]))
    return "score mine.jsonl -r gold.jsonl -m bleu"


@pytest.mark.parametrize("column", ["dicom", "Accession Number", "prompt"])
def test_a_shared_column_that_is_no_id_joins_only_on_request(cli, column):
    def columns(at):
        return {"domain": "news", column: f"case {at} " * 200}

    command = shuffled_files(
        lambda at: {"index": at, **columns(at)}, lambda at: {"index": 6 - at, **columns(at)}
    )
    assert "--id-column" in cli.error(command)
    assert cli.json(command, "--id-column", column) == bleu()


def test_a_shared_id_whose_values_differ_is_refused(cli):
    command = shuffled_files(lambda at: {"study_id": f"s{at}"}, lambda at: {"study_id": at})
    assert "has the study_id 's0', which gold.jsonl lacks. Its first study_id is 6" in cli.error(command)


def test_two_keys_that_disagree_are_refused(cli):
    command = shuffled_files(
        lambda at: {"id": at, "case": f"c{at}"}, lambda at: {"id": 6 - at, "case": f"c{at}"}
    )
    assert "--id-column" in cli.error(command)
    assert cli.json(command, "--id-column", "case") == bleu()


def test_measurements_are_no_keys(cli):
    for name, texts, scale in (("old", PREDICTIONS, 0.5), ("new", OTHERS, 0.25)):
        rows = [(text, at * scale + 0.1, name) for at, text in enumerate(texts)]
        save(f"{name}.csv", delimited([("prediction", "seconds", "run_id"), *rows]))
    save("gold.json", json.dumps(REFERENCES))
    assert cli.json("score old.csv new.csv -r gold.json -m bleu") == {"old": bleu(), "new": bleu(OTHERS)}


def test_other_columns_come_from_whichever_file_has_them(cli):
    shuffled_files(
        lambda at: {"id": at, "clip": f"0,{at}", "human": at}, lambda at: {"id": at, "Domain": at % 2}
    )
    corpus = read_corpus("mine.jsonl", references="gold.jsonl", names=["ours"])
    assert corpus.column("domain") == [0, 1, 0, 1, 0, 1, 0]
    assert corpus.numbers("clip", "ours") == [at / 10 for at in range(7)]
    assert corpus.ratings("ours") == {"": [[at] for at in range(7)]}
    with pytest.raises(ValueError, match=r"no values in a column 'genre'.*'domain'"):
        corpus.column("genre")


def test_a_place_is_found_after_its_block_is_gone(cli):
    shuffled_files(lambda at: {"id": at}, lambda at: {"id": at})
    inputs = CorpusReader(["mine.jsonl"], ["gold.jsonl"])
    assert [block.first_row for block in inputs.blocks(3)] == [0, 3, 6]
    assert inputs.locate(Place("predictions", 1)) == "the prediction in mine.jsonl, line 2"
    assert inputs.locate(Place("references", 1, 1)) == "reference 2 in gold.jsonl, line 6"
    assert inputs.locate(Place("references", 7)) is None


def test_references_in_groups_beside_piped_predictions(cli):
    save("refs.txt", "\n".join(map(lines, REFERENCES * 400)))
    found = cli.json("score -r refs.txt -m bleu", stdin=lines(OTHERS * 400).encode())
    assert found == bleu(OTHERS * 400, REFERENCES * 400)


def two_files(columns, ours, theirs):
    """Save predictions p0, p1... and references r0, r1..., in the order of the keys that they map to."""
    for name, header, role, keys in (("p", columns[0], "pred", ours), ("r", columns[1], "ref", theirs)):
        save(f"{name}.csv", delimited([(header, role), *((key, f"{name}{at}") for at, key in keys.items())]))


@pytest.mark.parametrize(
    ("columns", "key"), [(("photo", "picture"), "{}.jpg"), (("name", "id"), "CXR100{}_IM")]
)
def test_ids_under_unknown_headings_show_another_order(cli, columns, key):
    two_files(columns, {at: key.format(at) for at in (2, 0, 1)}, {at: key.format(at) for at in range(3)})
    assert f"--id-column {','.join(columns)}" in cli.error("score p.csv -r r.csv")
    for given in (",".join(columns), "1"):
        assert read_corpus("p.csv", references="r.csv", id_column=given).references == [
            ["r2"],
            ["r0"],
            ["r1"],
        ]


def test_a_shared_column_that_repeats_still_shows_another_order(cli):
    ours, theirs = {3: 8, 0: 7, 1: 7, 2: 8}, {0: 7, 1: 7, 2: 8, 3: 8}
    two_files(["story_id"] * 2, ours, theirs)
    with pytest.raises(ValueError, match="line 2 has the story_id '8' and"):
        read_corpus("p.csv", references="r.csv")
    assert len(read_corpus("p.csv", references="r.csv", id_column="none")) == 4
    two_files(["topic"] * 2, ours, theirs)
    with pytest.raises(ValueError, match=r"topic '8'.*different orders"):
        read_corpus("p.csv", references="r.csv")


@pytest.mark.filterwarnings("error::refscore.RefscoreWarning")
@pytest.mark.parametrize(
    ("header", "line"), [(["id,pred"], "{},a"), (["idx,pred"], "{},a"), ([], "{}\ta"), ([], "D-{}\ta")]
)
def test_shuffled_row_numbers_beside_plain_lines_are_refused(cli, header, line):
    save("r.txt", "a\nb\nc\nd\n")
    for ids in ((0, 2, 1, 3), (90, 1, 42, 7)):
        with pytest.raises(ValueError, match="is not in the order of its id"):
            read_corpus(save("p.txt", lines([*header, *map(line.format, ids)])), references="r.txt")
    read_corpus("p.txt", references="r.txt", id_column="none")
    for ids in ((1, 2, 3, 4), (1, 7, 42, 90)):
        read_corpus(save("p.txt", lines([*header, *map(line.format, ids)])), references="r.txt")


def test_unrelated_ids_name_the_flag_that_joins_in_order(cli):
    two_files(["id"] * 2, {0: 0, 1: 1}, {0: "d:1", 1: "d:2"})
    assert "--id-column none" in cli.error("score p.csv -r r.csv")


def test_systems_may_each_have_their_own_request_ids(cli):
    for name in "ab":
        save(
            f"{name}.jsonl",
            jsonl({"request_id": f"{name}{at}", "pred": name, "ref": f"r{at}"} for at in "12"),
        )
    assert read_corpus("a.jsonl", "b.jsonl").references == [["r1"], ["r2"]]
