"""Install Tellwise as a user would, away from the checkout, and run its main jobs.

Usage: python -m scripts.check_install [--git]

It installs a built wheel, or with --git the last commit from a git+file:// address.
"""

import json
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]


def run(*command: str | Path, folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def built_wheel(folder: Path) -> Path:
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", CHECKOUT, folder=folder)
    (wheel,) = folder.glob("*.whl")
    tracked = run("git", "ls-files", folder=CHECKOUT / "src").splitlines()
    with zipfile.ZipFile(wheel) as archive:
        if missing := set(tracked) - set(archive.namelist()):
            raise SystemExit(f"the wheel lacks {', '.join(sorted(missing))}")
        if not any(name.endswith("/licenses/NOTICE") for name in archive.namelist()):
            raise SystemExit("the wheel lacks the credits")
    return wheel


def check(folder: Path, from_git: bool) -> None:
    source = f"git+{CHECKOUT.as_uri()}" if from_git else built_wheel(folder)
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    run(programs / "python", "-m", "pip", "install", "-q", "--no-compile", source, folder=folder)
    tellwise, photo = programs / "tellwise", CHECKOUT / "examples" / "coffee.jpg"
    for command, *style in (("caption", "--words", "10-14", "--candidates", "2"), ("describe",)):
        result = json.loads(run(tellwise, command, photo, *style, "--json", folder=folder))
        print(result["caption"])
        if not (result["met"] and "cup" in result["caption"]):
            raise SystemExit(f"{command} missed its limits, or the cup")
    training = [tellwise, "train", "adapter", "--images", photo.parent, "--out", folder / "out"]
    refusal = subprocess.run(training, capture_output=True, text=True).stderr
    if "[train]" not in refusal:
        raise SystemExit(f"the missing extra was not named: {refusal}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as place:
        check(Path(place), "--git" in sys.argv)
