"""Files as data sets, shared tasks and toolkits publish them."""

import csv
import json
import random
import warnings
from xml.sax.saxutils import escape

import pytest

from refscore import RefscoreError, read_corpus
from tests.cli.samples import delimited, jsonl, lines, save

pytestmark = pytest.mark.filterwarnings("error::refscore.RefscoreWarning")

TEXTS = ["a tram, red & empty", 'two boys say "hello"', "3 cats < 4 dogs"]
GROUPS = [["a tram waits", "R&D, by tram"], ["boys talk", '"Hi," they say'], ["cats | dogs", "7 pets"]]
NAMES = ["1000_a1.jpg", "1001_b2.jpg", "1002_c3.jpg"]
ROWS = list(zip(NAMES, TEXTS, GROUPS, strict=True))
PAIRS = [(name, turn, text) for name, _, group in ROWS[::-1] for turn, text in enumerate(group)]
BY_NAME = json.dumps(dict(zip(NAMES, TEXTS, strict=True)))


def sgm(kind, write=str, **versions):
    body = "".join(
        f'<DOC sysid="{author}" docid="d{start}">\n<p>\n'
        + "".join(f"<seg id={at}> {write(text)} </seg>\n" for at, text in enumerate(texts[start:][:2], 1))
        + "</p>\n</DOC>\n"
        for author, texts in versions.items()
        for start in (0, 2)
    )
    return f'<{kind} setid="x" trglang="en">\n{body}</{kind}>\n'


def xml(extra="", **systems):
    def part(tag, attributes, texts):
        segments = "".join(f'<seg id="{at}">{escape(text)}</seg>' for at, text in enumerate(texts, 1))
        return f"<{tag} {attributes}><p>{segments}</p></{tag}>"

    parts = [part("src", 'lang="de"', ["eins", "zwei", "drei"])]
    parts += [part("ref", f'lang="en" translator="{name}"', texts) for name, texts in VERSIONS.items()]
    parts += [part("hyp", f'lang="en" system="{name}"', texts) for name, texts in systems.items()]
    parts += [part("supplemental", 'type="clean_source"', ["x", "y", "z"])]
    document = f'<doc id="d" domain="news">{"".join(parts)}</doc>'
    return f"<?xml version='1.0'?>\n<dataset><collection>{document}{extra}</collection></dataset>"


VERSIONS = dict(zip("AB", zip(*GROUPS, strict=True), strict=True))
WITH_IDS = {
    "Flickr8k.token.txt": lines(f"{name}#{turn}\t{text}" for name, turn, text in PAIRS),
    "results_20130124.token": lines(f"{name}#{turn}\t{text}\r" for name, turn, text in PAIRS),
    "results.csv": lines(
        ["image_name| comment_number| comment"]
        + [f"{name}| {turn}| " + (f'"{text}"' if "|" in text else text) for name, turn, text in PAIRS]
    ),
    "captions.txt": delimited([("image", "caption"), *(pair[::2] for pair in PAIRS)]),
    "no-header.txt": delimited(pair[::2] for pair in PAIRS),
    "no-header.csv": lines(f"{name},{text}" for name, _, text in PAIRS),
    "no-header.tsv": delimited((pair[::2] for pair in PAIRS), delimiter="\t"),
    "spaces.txt": lines(f"{name} {text}" for name, _, text in PAIRS),
    "clotho.csv": delimited([("file_name", "caption_1", "caption_2"), *((a, *c) for a, _, c in ROWS[::-1])]),
    "dcase.csv": delimited(
        [("file_name", "caption_reference_01", "caption_reference_02"), *((a, *c) for a, _, c in ROWS[::-1])]
    ),
    "lists.jsonl": jsonl({"image": name, "answer": str(group)} for name, _, group in ROWS[::-1]),
    "tuples.csv": delimited([("id", "gt"), *((name, tuple(group)) for name, _, group in ROWS)]),
    "textcaps.json": json.dumps({"data": [{"image_id": a, "reference_strs": c} for a, _, c in ROWS]}),
    "coco.json": json.dumps(
        {
            "images": [{"id": at, "file_name": name} for at, name in enumerate(NAMES)],
            "annotations": [
                {"id": at, "image_id": NAMES.index(name), "caption": text}
                for at, (name, _, text) in enumerate(PAIRS)
            ],
        }
    ),
    "dataset_flickr8k.json": json.dumps(
        {
            "images": [
                {"imgid": at, "filename": name, "sentences": [{"raw": text} for text in group]}
                for at, (name, _, group) in enumerate(ROWS[::-1])
            ]
        }
    ),
}
IN_ORDER = {
    "ref.sgm": sgm("refset", **VERSIONS),
    "escaped.sgm": sgm("refset", escape, **VERSIONS),
    "iwslt.xml": f"<?xml version='1.0'?><mteval>{sgm('refset', escape, **VERSIONS)}</mteval>",
    "wmt.xml": xml(),
    "e2e.txt": "\r\n\r\n".join("\r\n".join(group) for group in GROUPS) + "\r\n\r\n",
    "e2e.lex": "\n".join(map(lines, GROUPS)),
}


def found(*paths, **options):
    corpus = read_corpus(*paths, **options)
    return (*corpus.systems.values(), corpus.references)


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", WITH_IDS)
def test_references_with_ids(name):
    assert found(save("mine.json", BY_NAME), references=save(name, WITH_IDS[name])) == (TEXTS, GROUPS)


@pytest.mark.parametrize("name", IN_ORDER)
def test_references_in_order(name):
    assert found(save("hyp.txt", lines(TEXTS)), references=save(name, IN_ORDER[name])) == (TEXTS, GROUPS)


@pytest.mark.parametrize("line", ["{}|{}", "{} ||| {}", "{}\t{}", "{},{}", "{}\t{}\t-0.25"])
@pytest.mark.parametrize("ids", [NAMES, ["ROCO_07", "ROCO_08", "ROCO_09"]])
def test_predictions_after_an_id(line, ids):
    save("ref.json", json.dumps(dict(zip(ids[::-1], GROUPS[::-1], strict=True))))
    texts = [text.replace("3", "three") for text in TEXTS]
    save("run.txt", lines(map(line.format, ids, texts)))
    assert found("run.txt", references="ref.json") == (texts, GROUPS)


@pytest.mark.parametrize("header", ["image,caption", "ID|Caption", "file_name,caption_predicted"])
def test_a_header_over_unquoted_captions(header):
    separator = "|" if "|" in header else ","
    save("run.txt", lines([header, *(f"{name}{separator}{text}" for name, text, _ in ROWS)]))
    assert found("run.txt", references=save("a.txt", WITH_IDS["Flickr8k.token.txt"])) == (TEXTS, GROUPS)


@pytest.mark.parametrize(
    "texts",
    [
        ["1,000 people came", "2,000 stayed home"],
        ["In 2020, it rained", "H2O, they call it"],
        ["2020年,下雨了", "2021年,下雪了"],
        ["C4 E4 G4", "D4 F4 A4", "E4 G4 B4"],
        ["NOTE_060 NOTE_064", "NOTE_062 NOTE_065", "NOTE_064 NOTE_067"],
        ["12:30 is lunch", "A380 lands", "1984 was a year"],
        ["Home | About", "News | Sport"],
        ["12:30 | lunch", "13:30 | talks", "15:00 | tea"],
        ["2024-01-01 it rains", "2024-01-02 it snows", "2024-01-03 it thaws"],
        ["C4,E4,G4 rest", "D4,F4,A4 rest", "G3,B3,D4 rest"],
        ["It opened (2019)", "It closed (2020)", "It was sold (2021)"],
        ["<b>bold</b> text", "more"],
        ["Report, summary", "and the rest, too"][::-1],
    ],
)
def test_prose_stays_text(texts):
    assert read_corpus(save("hyp.txt", lines(texts))).systems == {"hyp": texts}


@pytest.mark.parametrize("line", ["utt00{} {}", "84-121123-000{} {}", "{1} (spk_{0})", "{1}\t(a-b_{0} -12)"])
def test_utterance_ids_are_not_words(line):
    texts = ["", *TEXTS]
    content = [line.format(at, text).strip() for at, text in enumerate(texts)]
    assert found(save("hyp", lines(content)), references=save("ref", lines(content[::-1]))) == (
        texts,
        [[text] for text in texts],
    )
    assert read_corpus("hyp", input_format="text").systems == {"hyp": content}


@pytest.mark.parametrize(
    "line", ["{}. a cat", "{}, a cat", "img_{}: a cat", "kite{} a cat", "Q{},a cat", "C{}|a cat"]
)
def test_what_may_be_an_id_is_never_scored_in_silence(line):
    with pytest.raises(ValueError, match="may start with an id"):
        read_corpus(save("hyp.txt", lines(map(line.format, range(3)))))
    assert read_corpus("hyp.txt", input_format="keyed").systems == {"hyp": ["a cat"] * 3}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("images.txt", lines(NAMES)),
        ("pairs.json", json.dumps([[name, text] for name, text, _ in ROWS])),
        ("labels.csv", lines(["label", *NAMES])),
    ],
)
def test_ids_are_never_scored(name, content):
    with pytest.raises(ValueError, match=r"are ids: '1000_a1\.jpg'"):
        read_corpus(save("hyp.txt", lines(TEXTS)), references=save(name, content))


def test_several_texts_after_an_id_need_a_word_from_the_user():
    save("ref.tsv", lines("\t".join([name, *group]) for name, _, group in ROWS))
    with pytest.raises(ValueError, match="line 1 has 2 texts after its id"):
        found(save("mine.json", BY_NAME), references="ref.tsv")
    assert found("mine.json", references="ref.tsv", input_format="keyed") == (TEXTS, GROUPS)


def test_a_damaged_file_is_read_or_refused_by_name():
    warnings.simplefilter("ignore")
    generator = random.Random(0)
    save("mine.json", BY_NAME), save("hyp.txt", lines(TEXTS))
    for name, content in generator.choices([*WITH_IDS.items(), *IN_ORDER.items()], k=150):
        at = generator.randrange(len(content))
        junk = "".join(generator.choices('<>/"[]{},:|#\t\n0a ', k=generator.randrange(3)))
        save(name, content[:at] + junk + content[at + generator.choice([0, 1, 9, 9999]) :])
        try:
            outcome = f"{read_corpus('mine.json' if name in WITH_IDS else 'hyp.txt', references=name)}{name}"
        except RefscoreError as error:
            outcome = str(error)
        assert name in outcome


def test_blank_lines_that_match_the_predictions_are_no_groups():
    save("ref.txt", "a\nb\n\nc\n")
    assert read_corpus(save("hyp.txt", "a\nb\nx\nc\n"), references="ref.txt").references[2] == [""]
    with pytest.raises(ValueError, match="has 3 rows"):
        read_corpus(save("hyp.txt", "a\nb\nc\n"), references="ref.txt")


def test_e2es_table_beside_predictions_without_ids():
    rows = [(f"name[{name}], food[fish]", text) for name, _, text in PAIRS]
    save("testset.csv", delimited([("mr", "ref"), *rows]))
    assert found(save("hyp.txt", lines(TEXTS)), references="testset.csv") == (TEXTS, GROUPS[::-1])


def test_wmts_submissions_and_metadata():
    corpus = read_corpus(save("all.xml", xml(one=TEXTS, two=TEXTS[::-1])))
    assert corpus.systems == {"one": TEXTS, "two": TEXTS[::-1]}
    assert (corpus.sources, corpus.column("domain")) == (["eins", "zwei", "drei"], ["news"] * 3)
    assert read_corpus("all.xml", reference_column="translator_B").references == [[b] for _, b in GROUPS]
    save("ref.sgm", IN_ORDER["ref.sgm"])
    assert found(save("hyp.sgm", sgm("tstset", mine=TEXTS)), references="ref.sgm") == (TEXTS, GROUPS)


def test_wmts_xml_is_read_as_sacrebleu_reads_it():
    unwrap = pytest.importorskip("sacrebleu.dataset.wmt_xml").WMTXMLDataset._unwrap_wmt21_or_later
    source = '<src lang="de"><p><seg id="1">vier</seg></p></src>'
    reference = '<ref lang="en" translator="A"><p><seg id="1">&#8220;four&quot;</seg></p></ref>'
    extra = f'<doc id="e" testsuite="x">{source}{reference}</doc><doc id="f">{source}</doc>'
    extra += f'<doc id="g">{source}{reference}</doc>'
    theirs = unwrap(save("test.xml", xml(extra).replace("<doc ", '<doc origlang="de" ')))
    with pytest.warns(UserWarning, match="test suites and unreferenced segments of test.xml"):
        corpus = read_corpus(save("hyp.txt", "a\nb\nc\nd\n"), references="test.xml")
    assert corpus.sources == theirs["src"]
    assert corpus.references == [
        list(filter(None, row)) for row in zip(theirs["ref:A"], theirs["ref:B"], strict=True)
    ]


def test_fairseqs_best_detokenised_hypothesis_in_the_test_sets_order():
    log = ["| loading model"]
    for id in (10, 2, 1):
        log += [f"S-{id}\tq{id}", f"T-{id}\tt{id}", f"H-{id}\t-0.1\t▁b est", f"D-{id}\t-0.1\tbest {id}"]
        log += [f"P-{id}\t-0.1 -0.2", f"H-{id}\t-0.9\t▁se cond", f"D-{id}\t-0.9\tsecond"]
    best = ["best 1", "best 2", "best 10"]
    assert found(save("gen.out", lines(log))) == (best, [["t1"], ["t2"], ["t10"]])
    assert found("gen.out", references=save("ref.de", "a\nb\nc\n")) == (best, [["a"], ["b"], ["c"]])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.log", "S-0\ta\nH-0\t-1\tb\nS-0\ta\n", "line 3 has segment 0 again"),
        ("a.log", "S-0\ta\nH-0\t-1\tb\nS-1\ta\n", "line 3 has no hypothesis"),
        (
            "a.sgm",
            '<tstset><doc docid="a">\n<seg id="1">a\n<seg id="2">b</seg>',
            "line 2 has a <seg> that is",
        ),
        ("a.sgm", '<tstset><doc docid="a">\n<seg id="1">a</seg>', "ends inside a <doc>"),
        ("a.xml", "<html></html>", "has no <seg> elements"),
        ("a.xml", xml(one=TEXTS).replace('"en" system', '"fr" system'), "into en, fr. Choose with lang="),
        ("a.txt", "a.jpg|one\nb.jpg|two\nand more\n", "line 3 has no id"),
        ("a.txt", "a.jpg\tone\ttwo\n", "has 2 texts after its id"),
        ("a.json", json.dumps({"val": [{"pred": "a"}], "test": [{"pred": "b"}]}), "Choose with split="),
    ],
)
def test_refusals(name, content, message):
    with pytest.raises(ValueError, match=message):
        read_corpus(save(name, content))


def test_a_list_for_each_split():
    reports = [{"id": name, "report": group[0], "image_path": [name]} for name, _, group in ROWS]
    other = [{"id": "CXR9", "report": "unused", "image_path": []}]
    save("annotation.json", json.dumps({"train": other, "test": reports}))
    expected = TEXTS, [group[:1] for group in GROUPS]
    with pytest.warns(UserWarning, match="Only the images that have"):
        assert found(save("mine.json", BY_NAME), references="annotation.json") == expected
    with pytest.raises(ValueError, match="Choose its rows with split="):
        read_corpus(save("hyp.txt", lines(TEXTS)), references="annotation.json")
    assert found("hyp.txt", references="annotation.json", split="test") == expected
    with pytest.raises(ValueError, match=r"no split 'dev'.*test, train"):
        read_corpus("hyp.txt", references="annotation.json", split="dev")
    save("numbered.json", json.dumps({"train": [{**other[0], "id": NAMES[0]}], "test": reports}))
    with pytest.raises(ValueError, match="Choose with split="):
        read_corpus("mine.json", references="numbered.json")


def test_document_frequencies_of_karpathys_training_splits(cli):
    images = [
        {"imgid": at, "split": split, "sentences": [{"raw": text} for text in group]}
        for at, (split, group) in enumerate(zip(("train", "test", "restval"), GROUPS, strict=True))
    ]
    save("dataset.json", json.dumps({"images": images}))
    assert read_corpus(references="dataset.json", split=["train", "restval"]).references == GROUPS[::2]
    status, out, err = cli("idf dataset.json -o a.idf --split train,restval")
    assert (status, "2 documents" in out, err) == (0, True, "")
    assert "All splits of dataset.json" in cli("idf dataset.json -o a.idf").err


@pytest.mark.parametrize("name", ["coco.json", "captions.txt", "Flickr8k.token.txt", "results.csv"])
def test_references_alone_are_grouped_by_image(name):
    assert read_corpus(references=save(name, WITH_IDS[name])).references == GROUPS[::-1]


@pytest.mark.parametrize("write", [lambda rows: json.dumps({"annotations": rows}), jsonl])
def test_an_image_whose_captions_were_all_rejected_is_left_out(write):
    rows = [{"image_id": a, "caption": text, "is_rejected": a == NAMES[0]} for a, _, text in PAIRS]
    save("val.json", write(rows))
    with pytest.warns(UserWarning, match="have only rejected"):
        assert found(save("mine.json", BY_NAME), references="val.json") == (TEXTS[1:], GROUPS[1:])


@pytest.mark.parametrize(
    "columns", [("caption_en", "caption_zh"), ("enCap", "chCap"), ("captions", "zh_caption")]
)
def test_lang_chooses_among_captions(columns):
    rows = [{"videoID": name, columns[0]: group, columns[1]: ["猫"]} for name, _, group in ROWS]
    files = {"references": save("ref.json", json.dumps(rows))}
    with pytest.raises(ValueError, match=f"{columns[0]}' and '{columns[1]}' could each be.*lang="):
        read_corpus(save("mine.json", BY_NAME), **files)
    assert read_corpus("mine.json", **files, lang="en").references == GROUPS
    assert read_corpus("mine.json", **files, lang="zh_CN").references == [["猫"]] * 3


@pytest.mark.parametrize("column", ["image_id", "filename", "study_id", "source"])
def test_a_row_for_each_reference_in_any_order(column):
    rows = [(name, text, group[turn]) for turn in range(2) for name, text, group in ROWS]
    assert found(save("a.csv", delimited([(column, "pred", "ref"), *rows]))) == (TEXTS, GROUPS)
    assert len(read_corpus("a.csv", id_column="none")) == 6


def test_equal_answers_to_questions_on_one_image_stay_apart():
    rows = [(1, "a.jpg", "yes", "no"), (2, "a.jpg", "yes", "yes"), (3, "a.jpg", "two", "2 cats")]
    assert len(read_corpus(save("a.csv", delimited([("id", "image", "pred", "answer"), *rows])))) == 3


@pytest.mark.parametrize("order", [range(6), [0, 2, 4, 1, 3, 5]])
def test_a_row_for_each_reference_without_an_id(order):
    rows = [(text, reference) for _, text, group in ROWS for reference in group]
    with pytest.raises(ValueError, match=r"repeats a prediction.*id_column='pred'"):
        read_corpus(save("a.csv", delimited([("pred", "ref"), *(rows[at] for at in order)])))
    assert found("a.csv", id_column="pred") == (TEXTS, GROUPS)
    assert len(read_corpus("a.csv", id_column="none")) == 6


def test_predictions_saved_as_lists_of_one():
    rows = [([text], group) for _, text, group in ROWS]
    assert found(save("a.csv", delimited([("filtered_resps", "target"), *rows]))) == (TEXTS, GROUPS)


@pytest.mark.parametrize("header", ["photo,caption", "no|caption", "picture;prediction"])
def test_a_header_with_one_known_name(header):
    rows = delimited([row[:2] for row in ROWS], delimiter=header.strip("abcdefghijklmnopqrstuvwxyz"))
    assert read_corpus(save("run.txt", f"{header}\n{rows}")).systems == {"run": TEXTS}


def test_an_unknown_header_over_file_names_is_no_text():
    with pytest.raises(ValueError, match=r"no prediction column\. It has 'name', 'description'"):
        read_corpus(save("run.txt", delimited([("name", "description"), *(row[:2] for row in ROWS)])))


@pytest.mark.parametrize("name", ["run.txt", "run.csv"])
def test_file_names_with_spaces_and_no_header(name):
    sounds = ["creek.wav", "Rain on a roof.wav", "Birds, at dawn (2).wav"]
    corpus = read_corpus(save(name, delimited(zip(sounds, TEXTS, strict=True))))
    assert (corpus.ids, corpus.systems) == (sounds, {"run": TEXTS})


@pytest.mark.parametrize(
    "saved",
    [
        """[u'caf\\xe9', u"it's"]""",
        """[b'caf\\xc3\\xa9' b"it's"]""",
        """[['café', "it's"]]""",
        """array(['café',\n       "it's"], dtype=object)""",
    ],
)
def test_lists_as_other_programs_print_them(saved):
    table = delimited([("resps", "gt"), ("[['a']]", saved)])
    assert found(save("a.csv", table)) == (["a"], [["café", "it's"]])


def test_a_list_without_quotes_is_refused():
    with pytest.raises(ValueError, match="may hold several references"):
        read_corpus(save("a.csv", delimited([("pred", "refs"), ("a cat", "[a cat, the cat]")])))


def test_a_language_that_the_table_lacks():
    save("ref.csv", "caption_en,caption_ne,caption_id\ncat,बिरालो,7\n")
    assert read_corpus(references="ref.csv", lang="ne").references == [["बिरालो"]]
    with pytest.raises(ValueError, match="'caption_en' and 'caption_ne' could each be"):
        read_corpus(references="ref.csv")
    assert read_corpus(references=save("ref.csv", "caption_en,caption_id\ncat,7\n")).references == [["cat"]]


@pytest.mark.parametrize("row", [{"summary_text": "a"}, {"output": "the right one", "model_response": "a"}])
def test_the_names_that_pipelines_and_instruction_sets_use(row):
    assert read_corpus(save("run.json", json.dumps([row, row]))).systems == {"run": ["a", "a"]}


def test_a_row_for_each_reference_under_any_heading():
    rows = [(name, text, group[turn]) for turn in range(2) for name, text, group in ROWS]
    assert found(save("a.csv", delimited([("photo", "pred", "ref"), *rows]))) == (TEXTS, GROUPS)


@pytest.mark.parametrize("repeats_name", [True, False])
def test_a_prediction_in_the_first_of_its_rows_only(repeats_name):
    rows = [row for a, b, group in ROWS for row in ((a, b, group[0]), (a * repeats_name, "", group[1]))]
    assert found(save("a.csv", delimited([("image", "pred", "ref"), *rows]))) == (TEXTS, GROUPS)


def test_two_files_that_each_have_a_row_for_each_reference():
    save("a.csv", delimited([("image", "pred"), *((name, text) for name, text, _ in ROWS for _ in range(2))]))
    save("b.csv", delimited([("image", "caption"), *((a, text) for a, _, group in ROWS for text in group)]))
    assert found("a.csv", references="b.csv") == (TEXTS, GROUPS)


def test_a_quoted_text_after_an_id_may_pass_the_csv_modules_limit():
    limit = csv.field_size_limit(10)
    try:
        assert found(save("run.txt", delimited(row[:2] for row in ROWS))) == (TEXTS, None)
    finally:
        csv.field_size_limit(limit)
