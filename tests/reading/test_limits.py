"""Past a limit, the refusal comes before anything large is built."""

import resource
import sys

import pytest

from support import coingame, configured

BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
CASES = {
    "bytes in a config": "#" * 2_000_000,
    "nesting": "experiments: " + "[" * 400_000,
    "aliases expanded": BOMB,
    "values in a config": f"experiments: {{a: {{turns: [{'1, ' * 300_000}1]}}}}",
    "digits": "experiments: {a: {opponent_rate: 1e999999999}}",
    "turns × cap": "experiments: {a: {turns: 1e5, max_coins: 1000}}",
    "grid points": "experiments: {a: {opponent_rate: {from: 0, to: 1, step: 1e-30}}}",
    "grid points;": "experiments: {a: {head_start: &r {from: 1, to: 1e6}, opponent_rate: *r}}",
    "simulated games": "games: 1e15\nexperiments: {a: {}}",
    "undecided positions": "experiments: {a: {turns: 100000}}",
    "policies.parquet": "experiments: {a: {head_start: {from: 1, to: 1e6}, policies: yes}}",
}


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (300 * 10**6,) * 2)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("limit", CASES)
def test_refused_within_300_mb(limit, tmp_path):
    configured(tmp_path, CASES[limit])
    done = coingame("run", cwd=tmp_path, status=2, preexec_fn=capped)
    assert "past the limit" in done.stderr
    assert limit in done.stderr
    assert not (tmp_path / "results").exists()
