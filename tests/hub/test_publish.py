"""scripts/publish.py, against a stand-in Hub."""

import shlex

import pytest
import yaml

from tests.hub.stand_in import READ_TOKEN, Space, stand_in_hub, template
from tests.hub.support import NAMES, environment, run_script
from tests.support import ROOT


@pytest.fixture
def hub():
    with stand_in_hub() as server:
        yield server


@pytest.fixture
def publish(hub, tmp_path):
    def run(*arguments, **variables):
        return run_script(
            "publish.py", "--org", "acme", *arguments, env=environment(tmp_path, hub, **variables)
        )

    return run


def uploads(hub):
    return {repo_id: len(space.commits) - 1 for repo_id, space in hub.spaces.items()}


def test_each_space_is_one_commit_however_large_and_a_second_run_changes_nothing(hub, publish, tmp_path):
    hub.largest_in_git = 2_000_000
    first = publish()
    assert first.returncode == 0, first.stderr
    assert uploads(hub) == {f"acme/{name}": 1 for name in NAMES}
    run_script("build_spaces.py", "--out", tmp_path / "built", "--org", "acme")
    for name in NAMES:
        built = {path.name: path.read_bytes() for path in (tmp_path / "built" / name).iterdir()}
        assert hub.spaces[f"acme/{name}"].files == {".gitattributes": b"", **built}
        assert not hub.spaces[f"acme/{name}"].private

    assert hub.spaces["acme/spice"].files["refscore_library.py"] in hub.large_files.values()

    second = publish()
    assert second.stdout.count("up to date") == len(NAMES)
    assert set(uploads(hub).values()) == {1}


def error_line(done):
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    return line


def test_a_full_quota_leaves_no_empty_space_and_the_next_run_finishes(hub, publish):
    hub.full_at = "acme/rouge"
    line = error_line(publish())
    assert "acme/rouge: acme has reached a limit of its plan (Private repository storage limit" in line
    assert uploads(hub) == {f"acme/{name}": 1 for name in NAMES[: NAMES.index("rouge")]}

    hub.full_at = None
    assert publish().returncode == 0
    assert uploads(hub) == {f"acme/{name}": 1 for name in NAMES}


def test_the_rate_limit_says_how_long_to_wait(hub, publish):
    hub.rate_limit = len(NAMES)
    assert "rate limit is reached (We had to rate limit you). Wait 55 seconds" in error_line(publish())
    assert hub.spaces == {}


def test_an_untouched_space_is_filled_and_an_earlier_release_keeps_its_owners_files(hub, publish):
    hub.spaces["acme/bleu"] = Space()
    old = {"rouge.py": b"old", "refscore_library.py": b"old", "GONE-LICENSE": b"old"}
    old["notes.txt"] = b"the owner's"
    rouge = hub.spaces["acme/rouge"] = Space(commits=[template("gradio"), template("gradio") | old])
    assert publish().returncode == 0
    assert uploads(hub) == {f"acme/{name}": 1 for name in NAMES} | {"acme/rouge": 2}
    assert "GONE-LICENSE" not in rouge.files
    assert rouge.files["notes.txt"] == b"the owner's"
    assert rouge.files["rouge.py"] != b"old"


@pytest.mark.parametrize("own", [{"rouge.py": b"mine", "app.py": b"mine"}, {"index.html": b"mine"}])
def test_a_space_made_by_someone_else_is_written_over_only_when_asked(hub, publish, own):
    rouge = hub.spaces["acme/rouge"] = Space(commits=[template("gradio"), template("gradio") | own])
    line = error_line(publish())
    assert "did not make acme/rouge" in line
    assert "--overwrite" in line
    assert uploads(hub) == {"acme/rouge": 1}

    assert publish("--overwrite").returncode == 0
    assert rouge.files["rouge.py"] != b"mine"


def test_a_duplicated_page_is_not_taken_for_a_new_space(hub, publish):
    hub.spaces["acme/bleu"] = Space(commits=[template("static")], title="Duplicate from someone/bleu")
    assert "did not make acme/bleu" in error_line(publish())


def test_a_free_account_that_asks_for_gradio_is_told_why_not(hub, publish):
    hub.paid = False
    assert "needs a paid plan" in error_line(publish("--sdk", "gradio"))
    assert hub.spaces == {}


def test_private_never_uploads_to_a_public_space(hub, publish):
    hub.spaces["acme/spice"] = Space(private=False)
    assert "acme/spice exists and is public" in publish("--private").stderr
    assert set(uploads(hub).values()) == {0}

    del hub.spaces["acme/spice"]
    assert publish("--private").returncode == 0
    assert [space.private for space in hub.spaces.values()] == [True] * len(NAMES)


def test_a_dry_run_needs_no_token_and_makes_no_request(hub, publish):
    done = publish("--dry-run", HF_TOKEN="")
    assert sorted(line.partition(":")[0] for line in done.stdout.splitlines()) == [f"acme/{n}" for n in NAMES]
    assert hub.requests == []


@pytest.mark.parametrize(
    ("token", "message"),
    [("", "There is no token"), ("hf_wrong", "is not valid"), (READ_TOKEN, "may not write to acme")],
)
def test_without_a_good_token_it_says_so(hub, publish, token, message):
    line = error_line(publish(HF_TOKEN=token))
    assert message in line
    assert "Set HF_TOKEN" in line
    assert hub.spaces == {}


def test_the_workflow_runs_a_valid_command_on_a_release(hub, tmp_path):
    workflow = yaml.safe_load((ROOT / ".github/workflows/publish.yml").read_text())
    assert "release" in workflow[True]  # YAML reads the key "on" as True.
    command = workflow["jobs"]["publish"]["steps"][-1]["run"]
    for name, value in {"$HF_ORG": "acme", "$SOURCE_URL": "https://example.org/r", "$PRIVATE": ""}.items():
        command = command.replace(name, value)
    _, script, *arguments = shlex.split(command)
    done = run_script(
        script.removeprefix("scripts/"), *arguments, "--dry-run", env=environment(tmp_path, hub)
    )
    assert done.returncode == 0, done.stderr
