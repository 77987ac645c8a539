"""Set the project up in .venv, then score the example captions or run the tests.

python scripts/quickstart.py score
python scripts/quickstart.py test [pytest's arguments]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# What each action installs, and what it then runs.
ACTIONS = {
    "score": (".", ["refscore", "score", "examples/captions.jsonl", "--metrics", "bleu", "rouge", "cider_d"]),
    "test": (".[test]", ["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]),
}


def run(*arguments: str) -> None:
    status = subprocess.run([PYTHON, "-m", *arguments], cwd=ROOT).returncode
    if status:
        sys.exit(status)


def install(requirement: str) -> None:
    """Install into .venv, unless that was done already with the present pyproject.toml."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + requirement.encode()).hexdigest()
    stamp = VENV / f"installed-{wanted[:12]}"
    if stamp.exists():
        return
    print(f"Installing {requirement} into .venv; this takes a minute or two the first time.", file=sys.stderr)
    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    if any(PYTHON.parent.glob("uv*")):  # It takes seconds where pip takes a minute.
        run("uv", "pip", "install", "--quiet", "--python", str(PYTHON), "--editable", requirement)
    else:
        run("pip", "install", "--quiet", "--no-compile", "--editable", requirement)
    stamp.touch()


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in ACTIONS:
        sys.exit(__doc__)
    requirement, command = ACTIONS[sys.argv[1]]
    install(requirement)
    run(*command, *sys.argv[2:])


if __name__ == "__main__":
    main()
