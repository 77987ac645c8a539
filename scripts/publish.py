"""Build the Spaces and upload each in one commit. Running it again uploads only what has changed.

It needs a token with write access, in HF_TOKEN or from `hf auth login`.
"""

import argparse
import sys

from huggingface_hub import HfApi, get_token
from publishing.build import SDKS, addresses, build_space
from publishing.card import Address
from publishing.checkout import BuildError
from publishing.upload import PaidPlanError, Published, create, look_up, update

_ONLY_STATIC = (
    "A Gradio Space needs a paid plan, so new Spaces are static. evaluate.load works the same, and their"
    " pages show the card and worked examples in place of the demo."
)


def publish(spaces: list[Address], sdk: str | None, private: bool, overwrite: bool) -> None:
    """Upload the Spaces. A name that is refused stops the run before anything is written."""
    if get_token() is None:
        raise BuildError("There is no token. Set HF_TOKEN to one with write access, or run `hf auth login`.")
    api = HfApi()
    found = {space: look_up(api, space.repo_id) for space in spaces}
    _check_names({space.repo_id: old for space, old in found.items() if old}, private, overwrite)
    new_sdk = sdk or "gradio"
    for space, old in found.items():
        if old:
            kind = sdk or (old.sdk if old.sdk in SDKS else new_sdk)
            done = update(api, space.repo_id, build_space(space, kind))
        else:
            try:
                done = create(api, space.repo_id, build_space(space, new_sdk), new_sdk, private)
            except PaidPlanError:
                if sdk:
                    raise
                print(_ONLY_STATIC, flush=True)
                new_sdk = "static"
                done = create(api, space.repo_id, build_space(space, new_sdk), new_sdk, private)
            kind = new_sdk
        print(f"{space.repo_id}: {kind}, {done}", flush=True)


def _check_names(existing: dict[str, Published], private: bool, overwrite: bool) -> None:
    if not overwrite and (foreign := [repo_id for repo_id, old in existing.items() if not old.is_ours]):
        raise BuildError(
            f"This script did not make {', '.join(foreign)}, so nothing was uploaded. Choose another --org,"
            " or replace what is there with --overwrite."
        )
    for repo_id, old in existing.items():
        if private and not old.private:
            raise BuildError(
                f"{repo_id} exists and is public, so nothing was uploaded. Make it private in its settings,"
                " or leave out --private."
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--org", required=True, help="the user or organisation that owns the Spaces")
    parser.add_argument(
        "--dry-run", action="store_true", help="build and list the Spaces, without the network"
    )
    parser.add_argument("--private", action="store_true", help="create the Spaces as private ones")
    parser.add_argument(
        "--sdk", choices=SDKS, help="by default a Space keeps its kind, and a new one is Gradio if it may be"
    )
    parser.add_argument("--overwrite", action="store_true", help="write over Spaces that this did not make")
    parser.add_argument(
        "--source-url", help="where the checkout's files are on the web, for the cards' links"
    )
    arguments = parser.parse_args()
    try:
        spaces = addresses(arguments.org, arguments.source_url)
        # A fault in the checkout stops the run before any upload.
        built = [build_space(space, "gradio") for space in spaces]
        if not arguments.dry_run:
            publish(spaces, arguments.sdk, arguments.private, arguments.overwrite)
            return
        for space, files in zip(spaces, built, strict=True):
            size = sum(len(text.encode()) for text in files.values())
            print(f"{space.repo_id}: would publish {len(files)} files, {size / 1000:,.0f} kB")
    except (BuildError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
