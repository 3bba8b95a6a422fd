"""The `coingame` command."""

import os
import sys

from coingame._study.processes import ENVIRONMENT


def main() -> None:
    """Users' functions get a job's environment here too. Only a new Python takes a hash seed."""
    is_seeded = os.environ.get("PYTHONHASHSEED") == ENVIRONMENT["PYTHONHASHSEED"]
    os.environ.update(ENVIRONMENT)
    if not is_seeded:
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    from coingame._cli import app

    app.main()


if __name__ == "__main__":
    main()
