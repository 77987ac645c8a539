"""Snowball stems, against those of the Meteor 1.5 jar."""

import gzip
import importlib
import inspect
import json
import random
import re
from functools import partial
from importlib.metadata import version

import pytest

from refscore import MeteorScorer
from refscore.scorers.meteor.resources import jar_member
from refscore.text.lexicon.snowball.stemmers import SNOWBALL_LANGUAGES, meteor_stem, snowball_stem
from tests.scorers.meteor.jar import jar_statistics, official_folder, our_statistics, run_class
from tests.support import rows

# Words that later Snowball releases stem in another way, or that have long chains of suffixes.
WORDS = {
    "da": "0x0e00 hyggeligste venligst undersøgelserne",
    "de": "ergebnisse aktuell ministerin häuser straße",
    "en": "added evening realization emergency skies generously 'tis communism yyy",
    "es": "dándoselo construyendo rápidamente",
    "fi": "maiden taloihin vapaisiin kauniiseen omenoitten 2000 talossammekin",
    "fr": "aiguë française ambiguïté ennuyeusement",
    "hu": "házról kertből tűvel asszonnyal házaitokban",
    "it": "parlerano mangiandoglielo comunicativi",
    "nl": "lichamelijke mogelijkheden geheimen",
    "no": "havers bokens",
    "pt": "biologia solução soluções brasileiras",
    "ro": "abilităţile naţiunilor naționaliști",
    "ru": "всё королёва красивейшими",
    "sv": "aslöst klokheterna",
    "tr": "kitaplarımızdakilerden evindekinin doktormuşsunuz soyadı türkiye'nin",
}
OLD_SUFFIXES = {
    "hu": "tõl rõl bõl õ û",
    "pt": "logía logías ución uciones",
    "ro": "aţie aţiune iţiune ităţi eşti ăşte aţi seşi işti oşi",
    "ru": "ё ёт ём",
}


def assert_same_stems(language, words):
    expected = run_class("Stemmer", language.replace("sv", "se"), lines=words)
    ours = [(word, meteor_stem(language, word)) for word in words]
    assert ours == list(zip(words, map(str.strip, expected), strict=True))


@pytest.mark.parametrize("language", SNOWBALL_LANGUAGES)
def test_made_up_words(language):
    # Each is some letters and up to three of the suffixes that today's stemmer or only Meteor's knows.
    module = importlib.import_module(f"snowballstemmer.{SNOWBALL_LANGUAGES[language]}_stemmer")
    known = re.findall(r'u?"([^"\n]+)"', inspect.getsource(module))
    suffixes = [text.lower().replace("a~", "ã").replace("o~", "õ") for text in known if " " not in text]
    suffixes += OLD_SUFFIXES.get(language, "").split() * 5
    letters = "".join(suffixes) + "'"
    generator = random.Random(0)
    words = [
        "".join(generator.choices(letters, k=generator.randint(1, 6)))
        + "".join(generator.choices(suffixes, k=generator.randint(0, 3)))
        for _ in range(2000)
    ]
    assert_same_stems(language, WORDS[language].split() + words)


def test_only_the_jars_variants_keep_its_faults():
    rows = ["soluções resoluções"], ["solução resolução"]
    current, jar = (MeteorScorer(variant, lang="pt").score(*rows) for variant in ("nltk", "1.5"))
    assert (current.to_dict(details=True)["meteor_recall"], jar.score) == (1, 0)
    assert f"|stem:snowball-{version('snowballstemmer')}+plural|" in current.signature
    assert "snowball" not in jar.signature + MeteorScorer().score(*rows).signature


@pytest.mark.parametrize("language", ["de", "en", "es", "fr", "ru", "tr"])
def test_real_words(language):
    text = json.dumps([row for row in rows("multi_summeval") if row["lang"] == language], ensure_ascii=False)
    words = sorted(set(re.findall(r"[\w']+", text.lower())))
    assert len(words) > 3000
    assert_same_stems(language, words)


@pytest.mark.parametrize("stemmer", [meteor_stem, snowball_stem])
@pytest.mark.parametrize("language", SNOWBALL_LANGUAGES)
def test_text_that_is_no_word(language, stemmer):
    stem = partial(stemmer, language)
    assert [stem(text) for text in ("", ".", "\0", "7")] == ["", ".", "\0", "7"]
    for unit in ("a", "b", "я", "dakiler", "ativ"):
        assert len(stem(unit * (200_000 // len(unit)))) <= 200_000


def test_arabic_stems_come_from_the_jars_table():
    table = gzip.decompress(jar_member("stem/arabic-buckwalter-reduced.gz", official_folder())).decode()
    by_stem = {}
    for word, _, stem, *_ in map(str.split, filter(str.isascii, table.strip().split("\n")[::5])):
        by_stem.setdefault(stem, []).append(word)
    groups = [words for words in by_stem.values() if len(words) > 1 and "|" not in "".join(words)][:2000]
    predictions, references = [f"w {words[0]}" for words in groups], [[f"w {words[1]}"] for words in groups]
    result = MeteorScorer("1.5", lang="ar-bw-red").score(predictions, references)
    assert result.sums["prediction_stem_content"] > 1000
    assert (
        our_statistics(result).tolist() == jar_statistics(predictions, references, "-l", "ar-bw-red").tolist()
    )
