"""The cache of machine code: never stale, never another processor's, and never in the way."""

import os
import runpy
from unittest.mock import patch

import pytest

MODULE = """
from coingame._solve.jit import Kernel
STEP = 1
def helper(number):
    return number + STEP
def loop(number):
    return helper(number)
kernel = Kernel(loop, helpers=[helper])
"""


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    path = tmp_path / "source.py"
    path.write_text(MODULE)
    return path


def imported(path):
    return runpy.run_path(path, run_name=__name__)["kernel"]


def answer(kernel):
    """What the kernel makes of 10, and where its machine code came from."""
    return kernel.compiled(10), "cache" if kernel._dispatcher.stats.cache_hits else "compiler"


def test_content_decides_not_date(source):
    assert answer(imported(source)) == (11, "compiler")
    os.utime(source, (0, 0))
    assert answer(imported(source)) == (11, "cache")
    for old, new, result in ("STEP = 1", "STEP = 2", 12), ("+ STEP", "- STEP", 9):
        source.write_text(MODULE.replace(old, new))
        os.utime(source, (0, 0))
        assert answer(imported(source)) == (result, "compiler")


def test_code_imported_before_an_edit_is_not_cached_as_the_edited_code(source):
    earlier = imported(source)
    source.write_text(MODULE.replace("STEP = 1", "STEP = 2"))
    assert [answer(earlier)[0], answer(imported(source))[0]] == [11, 12]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_file_cut_short_is_compiled_again(source, pattern):
    answer(imported(source))
    (file,) = source.parent.rglob(pattern)
    for damaged in b"", file.read_bytes()[:-9]:
        file.write_bytes(damaged)
        assert [answer(imported(source)) for _ in range(2)] == [(11, "compiler"), (11, "cache")]


@pytest.mark.parametrize(
    ("blocked", "second"), [(["cache"], "cache"), (["cache", "__pycache__"], "compiler")]
)
def test_folders_that_cannot_be_written_are_passed_over(source, blocked, second):
    for name in blocked:  # Root ignores permissions, but cannot make a folder where a file is.
        source.with_name(name).touch()
    assert [answer(imported(source)) for _ in range(2)] == [(11, "compiler"), (11, second)]


def test_each_processor_has_a_folder_of_its_own(source):
    answer(imported(source))
    with patch("llvmlite.binding.get_host_cpu_name", return_value="another"):
        assert answer(imported(source)) == (11, "compiler")
    assert len({file.parent for file in source.parent.rglob("*.nbi")}) == 2
