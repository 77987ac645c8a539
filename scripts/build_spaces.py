"""Write one self-contained Space for each module to OUT/<name>/. docs/hub.md describes them."""

import argparse
import sys
from pathlib import Path

from publishing.build import SDKS, addresses, build_space, write_spaces
from publishing.checkout import BuildError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="the folder to write to")
    parser.add_argument("--org", default="your-org", help="the user or organisation that the examples name")
    parser.add_argument("--sdk", choices=SDKS, default="gradio", help="with a demo, or with a static page")
    parser.add_argument(
        "--source-url", help="where the checkout's files are on the web, for the cards' links"
    )
    arguments = parser.parse_args()
    try:
        spaces = addresses(arguments.org, arguments.source_url)
        built = {space.name: build_space(space, arguments.sdk) for space in spaces}
        for folder in write_spaces(built, arguments.out):
            print(folder)
    except (BuildError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
