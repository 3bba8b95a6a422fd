"""The `coingame` command."""

import os
import subprocess
import sys


def main() -> None:
    """The order of a set can reach a user's numbers, and only a new Python can fix that order."""
    if os.environ.get("PYTHONHASHSEED") != "0":
        os.environ["PYTHONHASHSEED"] = "0"
        command = [sys.executable, *sys.orig_argv[1:]]
        if sys.platform == "win32":  # There, the shell would not wait for what `execv` starts.
            sys.exit(subprocess.call(command))
        os.execv(sys.executable, command)
    from coingame._cli import app

    app.main()


if __name__ == "__main__":
    main()
