"""Which edits to a user's Python count. The truth is what running the edited code gives."""

import sys

import pytest

from coingame._study.reachable import reachable
from support import call

HELPER = "def g():\n    return 111\n"
# In each, f returns something else once 111 becomes 222. Most hide the name g from a reader.
INDIRECT = {
    "a call": "def f():\n    return h()\ndef h():\n    return g()",
    "an alias": "h = g\ndef f():\n    return h()",
    "a table": "TABLE = {'a': g}\ndef f():\n    return TABLE['a']()",
    "a constant": "N = g()\ndef f():\n    return N",
    "a default": "def f(h=g):\n    return h()",
    "a lambda": "f = lambda: g()",
    "a partial": "import functools\nf = functools.partial(g)",
    "a method": "class C:\n    def m(self):\n        return g()\ndef f():\n    return C().m()",
    "a closure": "def make():\n    return lambda: g()\nf = make()",
    "a branch": "if True:\n    def f():\n        return g()",
    "an f-string": "def f():\n    return f'{g()}'",
    "a cache": "from functools import cache\n@cache\ndef h():\n    return g()\nf = lambda: h()",
    "a registry": "ALL = []\n@ALL.append\ndef h():\n    return g()\nf = lambda: ALL[0]()",
    "a false cache": "ALL = []\ncache = ALL.append\n@cache\ndef h():\n    return g()\n"
    "f = lambda: ALL[0]()",
    "an unused default": "ALL = []\ndef h(x=ALL.append(g())):\n    pass\nf = lambda: ALL",
    "an annotation": "ALL = []\ndef h() -> ALL.append(g()):\n    pass\nf = lambda: ALL",
    "a hook": "def __getattr__(name):\n    return g if name == 'f' else None",
    "globals": "def f():\n    return globals()[chr(103)]()",
    "vars": "ALL = vars()\ndef f():\n    return ALL[chr(103)]()",
    "eval": "def f():\n    return eval(chr(103))()",
    "eval renamed": "from builtins import eval as run\ndef f():\n    return run(chr(103))()",
    "__globals__": "def f():\n    return f.__globals__[chr(103)]()",
    "a frame": "import sys\ndef f():\n    return sys._getframe().f_globals[chr(103)]()",
    "modules": "import sys\nf = lambda: getattr(sys.modules[__name__], chr(103))()",
    "pickle": "import pickle\nf = lambda: pickle.loads(b'crules\\n\\x67\\n.')()",
    "its own text": "f = lambda: open('rules.py').read()",
    "its own path": "f = lambda: open(__file__).read()",
    "a query": "import pandas as pd\n"
    "f = lambda: len(pd.DataFrame({'a': [111]}).query('a == @g()'))",
    "a made query": "import pandas as pd\n"
    "f = lambda: len(pd.DataFrame({'a': [111]}).query(f'a == @{chr(103)}()'))",
}
NEIGHBOURS = {
    "from": "from tools.helper import g as h\nf = lambda: h()",
    "star": "from tools.helper import *\nf = lambda: g()",
    "attribute": "import tools.helper\nf = lambda: tools.helper.g()",
    "late": "def f():\n    from tools import helper\n    return helper.g()",
    "getattr": "from tools import helper\nf = lambda: getattr(helper, chr(103))()",
    "handed on": "import string, tools.helper as h\n"
    "f = lambda: string.Formatter().get_field('0.' + chr(103), [h], {})[0]()",
    "handed on by its path": "import string, tools.helper\n"
    "f = lambda: string.Formatter().get_field('0.' + chr(103), [tools.helper], {})[0]()",
}
NAMES = ["p̂", "x̄", "संभावना", "น้ำ", "ℓ·l"]
INDIRECT |= {name: f"def {name}():\n    return g()\nf = lambda: {name}()" for name in NAMES}
TEXT = {
    "docstring": 'def f():\n    "111"\n    return f.__doc__',
    "comment": "import inspect\ndef f():\n    return inspect.getsource(f)  # 111",
}
CASES = {
    **{name: {"rules.py": f"{HELPER}{text}"} for name, text in INDIRECT.items()},
    **{name: {"rules.py": text, "tools/helper.py": HELPER} for name, text in NEIGHBOURS.items()},
    **{name: {"rules.py": text} for name, text in TEXT.items()},
}


def reached(files):
    return reachable({name: text.encode() for name, text in files.items()}, ["f"])


def answer(folder, files):
    (folder / "tools").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return call([sys.executable, "-c", "import rules; print(rules.f())"], folder).stdout


@pytest.mark.parametrize("files", CASES.values(), ids=CASES)
def test_an_edit_that_changes_the_answer_counts(files, tmp_path):
    edited = {name: text.replace("111", "222", 1) for name, text in files.items()}
    assert answer(tmp_path / "before", files) != answer(tmp_path / "after", edited)
    assert reached(files) != reached(edited)


RULES = '''\
"""A study."""
import functools
import helper
from functools import cache

DATA = Path(__file__).parent / "teams.csv", os.path.dirname(os.path.abspath(__file__))

def f(score):
    """Never unused."""
    return helper.used(score) + 1

def slow():
    return unused()

def slower(n: int = 3) -> dict[int, float]:
    return {}

def unused():
    return globals()["f"](111)
'''
FILES = {"rules.py": RULES, "helper.py": "def used(x):\n    return x\ndef spare():\n    return 5"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("+ 1", "+ 1  # unused"),
        ("helper.used(score) + 1", "(\n        helper.used( score )+1\n    )"),
        ("A study.", "A study of slow play."),
        ("Never unused.", "Plays well."),
        ("111", "222"),
        ("return unused()", "return 0"),
        ("return {}", "return {1: 1}"),
        ("return 5", "return 6"),
        ("def slow()", "def new(game, turn, score):\n    return f(score)\n\ndef slow()"),
    ],
)
def test_an_edit_out_of_reach_does_not(old, new):
    edited = {name: text.replace(old, new) for name, text in FILES.items()}
    assert edited != FILES and reached(edited) == reached(FILES)


def test_a_file_that_is_not_python_counts_whole():
    assert reached({"rules.py": "def f(:"}) == {"rules.py": b"def f(:"}
