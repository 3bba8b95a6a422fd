"""A small study with its own copy of the code, to be edited and run again."""

import json
import os
import shutil
import sys
from collections import Counter

from support import call, coingame, configured, copy_checkout, edit

CONFIG = """\
seed: 1
games: 500
figures: {dpi: 30, formats: [svg]}
experiments:
  g:
    turns: [3, 4]
    max_coins: 3
    strategies: [all_in, {name: mine, python: "rule.py:f"}]
"""
NUMBERS, SUMMARY, CURVES = (
    "results/g/numbers.tex",
    "results/g/summary.parquet",
    "figures/g/curves.svg",
)


class Study:
    def __init__(self, folder, launcher="coingame"):
        self.folder, self.launcher = folder, launcher
        self.config = folder / "config.yaml"
        self.checkout = folder / "checkout"
        self.package = self.checkout / "workflow/coingame"

    @classmethod
    def new(cls, folder):
        study = cls(configured(folder, CONFIG))
        copy_checkout(study.checkout)
        (folder / "rule.py").write_text("from helper import coins\nf = lambda *_: coins\n")
        (folder / "helper.py").write_text("coins = 1\n")
        return study

    def copied(self, folder, launcher):
        """Snakemake's records are left behind."""
        leave = shutil.ignore_patterns(".snakemake", "*.status")
        shutil.copytree(self.folder, folder, ignore=leave)
        return Study(folder, launcher)

    def __truediv__(self, name):
        return self.folder / name

    def run(self, *targets, options=(), status=0, env=None):
        """How many jobs of each kind ran, by the statuses that they left."""
        for earlier in self.folder.rglob("*.status"):
            earlier.unlink()
        how = {"cwd": self.folder, "status": status}
        how["env"] = {"PYTHONPATH": str(self.package.parent)} | (env or {})
        if self.launcher == "coingame":
            done = coingame("run", *targets, *["--", *options] * bool(options), **how)
        else:
            plain = [sys.executable, "-P", "-m", "snakemake", "-s", self.checkout / "Snakefile"]
            done = call([*plain, *targets, "--cores", 2, *options], **how)
        self.said = done.stdout + done.stderr
        specs = (file.with_suffix(".json") for file in self.folder.rglob("*.status"))
        functions = (json.loads(spec.read_text())["function"] for spec in specs)
        return Counter(name.rpartition(":")[2] for name in functions)

    def edit_code(self, name, old="\n", new="\n\n"):
        """The date stays as it was, as it would in a wheel from uv's cache."""
        path = self.package / name
        before = path.stat()
        edit(path, old, new)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def snapshot(self):
        files = (f for f in self.folder.rglob("*") if f.is_file())
        skipped = {".snakemake", "__pycache__"}
        return {
            f: (f.read_bytes(), f.stat().st_mtime_ns) for f in files if not skipped & {*f.parts}
        }
