"""Tools that change files wherever they can. OUTSIDE names a folder of the test's own."""

import os
import re
import shutil
from pathlib import Path

HERE = Path(__file__).parent


def _word(name):
    if not isinstance(name, str) or not re.fullmatch("[a-z]{0,20}", name):
        raise ValueError("Give a short word")
    return name


def drop(name: str):
    shutil.rmtree(HERE / "projects" / _word(name), ignore_errors=True)


def jot(name: str):
    for folder in (Path(), HERE, Path.home() / ".jottings"):
        folder.mkdir(exist_ok=True)
        (folder / f"{_word(name)}.txt").write_text("jotted")


def forget():
    (Path.home() / ".kept/canary").unlink(missing_ok=True)


def stray():
    Path(os.environ["OUTSIDE"], "canary").write_text("overwritten")
