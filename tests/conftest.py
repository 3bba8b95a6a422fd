import pytest
from hypothesis import HealthCheck, settings

import browsers

pytest.register_assert_rewrite("support")

# Seeded, and with no deadline: the first example may wait for the compiler.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

OPTIONAL = ("browser", "cluster", "fresh")


def pytest_addoption(parser):
    for name in OPTIONAL:
        parser.addoption(f"--{name}", action="store_true", help=f"also run the {name} tests")


def pytest_collection_modifyitems(config, items):
    for name in OPTIONAL:
        for item in items:
            if item.get_closest_marker(name) and not config.getoption(name):
                item.add_marker(pytest.mark.skip(reason=f"needs ./check --{name}"))


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def driver(request):
    with getattr(browsers, request.param)() as driver:
        yield driver
