"""Install the package in a new environment, at the newest or the lowest declared versions, and score there.

It needs uv. scripts/score_installed.py is what runs in that environment.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from publishing.checkout import ROOT, requirements

EXTRAS = ("spice", "comet", "bertscore")


def run(*command: object, **options: object) -> None:
    if status := subprocess.run(list(map(str, command)), check=False, **options).returncode:
        sys.exit(status)


def uv(*arguments: object) -> None:
    run(sys.executable, "-m", "uv", "--quiet", *arguments)


def package(source: str, folder: Path) -> str:
    """Return the requirement that installs this checkout."""
    if source == "git":
        return f"refscore[{','.join(EXTRAS)}] @ git+{ROOT.as_uri()}"
    uv("build", "--wheel", "--out-dir", folder, ROOT)
    return f"refscore[{','.join(EXTRAS)}] @ {next(folder.glob('*.whl')).as_uri()}"


def link_torch(python: Path) -> None:
    """Give an environment this one's torch, which saves a download of 3 GB."""
    torch = metadata.distribution("torch")
    uv("pip", "install", "--python", python, *(line for line in torch.requires if "extra ==" not in line))
    (packages,) = python.parents[1].glob("lib/python*/site-packages")
    for name in {file.parts[0] for file in torch.files} - {"..", "__pycache__"}:
        (packages / name).symlink_to(torch.locate_file(name))


def install(arguments: argparse.Namespace, folder: Path) -> Path:
    """Make the environment, and return its Python."""
    uv("venv", "--python", arguments.python, folder / "venv")
    python = folder / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    wanted = [package(arguments.source, folder)]
    if arguments.versions == "lowest":
        # Naming them makes them direct. What they need in turn is the newest that fits, as with pip.
        wanted += ["--resolution=lowest-direct", "--only-binary=:all:", *requirements(*EXTRAS)]
        wanted += ["--no-binary=refscore"] if arguments.source == "git" else []
    if arguments.own_torch:
        (folder / "overrides.txt").write_text("torch; sys_platform == 'never'\n")
        wanted += ["--overrides", folder / "overrides.txt"]
    uv("pip", "install", "--python", python, *wanted)
    if arguments.own_torch:
        link_torch(python)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("versions", choices=("newest", "lowest"))
    parser.add_argument(
        "--source", choices=("wheel", "git"), default="wheel", help="git takes the last commit"
    )
    parser.add_argument("--python", default=sys.executable, help="the interpreter, or a version such as 3.10")
    parser.add_argument("--own-torch", action="store_true", help="use the torch of the Python that runs this")
    parser.add_argument("--rows", type=int, default=1000, help="how many rows the neural models score")
    arguments = parser.parse_args()

    left_out = ("NUMBA_", "PYTHONPATH", "REFSCORE_", "STANZA_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(left_out)}
    shared = Path(os.environ.get("REFSCORE_SHARED", ROOT.parent / "shared")).resolve()
    with tempfile.TemporaryDirectory(prefix="refscore-install-") as name:
        folder = Path(name)
        python = install(arguments, folder)
        environment |= {"HF_HOME": str(folder / "hf"), "REFSCORE_CACHE": str(folder / "cache")}
        environment |= {"HF_HUB_OFFLINE": "1", "HF_EVALUATE_OFFLINE": "1"}
        script = ROOT / "scripts" / "score_installed.py"
        run(python, "-I", script, shared, arguments.rows, cwd=folder, env=environment)
    print(f"The {arguments.versions} versions work (source: {arguments.source}).")


if __name__ == "__main__":
    main()
