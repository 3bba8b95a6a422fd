"""Remove what earlier configs made and this one does not."""

import json
from pathlib import Path

from coingame._disk.writing import WORK, publish_text, remove_stale


def main(spec_path: Path, done_path: Path) -> None:
    wanted = {spec_path, done_path, *map(Path, json.loads(spec_path.read_text())["wanted"])}
    remove_stale(wanted)
    for frozen in [*WORK.glob("experiments/**/*.json"), *WORK.glob("strategies/*/*")]:
        if frozen not in wanted:
            frozen.unlink()
    publish_text(done_path, "")
