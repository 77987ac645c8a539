import pytest

from refscore.catalog import BLENDS, METRICS, make_scorers


@pytest.fixture(scope="session", params=[*METRICS, *BLENDS])
def scorer(request, tmp_path_factory):
    """Every metric of the catalogue."""
    options = {}
    if request.param in ("spice", "spider"):
        pytest.importorskip("en_core_web_sm")
        options = {"parser": "spacy"}
    if request.param == "comet":
        pytest.importorskip("transformers")
        from tests.tiny_comet import build

        options = {"model": build(tmp_path_factory.mktemp("comet"), "regression")}
    if request.param == "bertscore":
        pytest.importorskip("transformers")
        from tests import tiny_bert

        options = tiny_bert.options(tmp_path_factory.mktemp("bert"))
    return make_scorers({request.param: options})[0]
