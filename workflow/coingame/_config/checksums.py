"""What a result depends on among the user's files."""

from coingame._config.model import Config
from coingame._config.user_files import UserFile, contents_of
from coingame._disk.digests import digest_of, sha256
from coingame._disk.project import checkout_files, code_used_by
from coingame._reading.reachable import reachable


def checksums(files: list[UserFile], config: Config) -> dict[str, str]:
    """By file. A function counts by the code that it can reach, ours too, and all under `files`."""
    functions = [file for file in files if file.function]
    others = [file for file in files if not file.function]
    if functions:
        others += config.data_files
    python, data = contents_of(functions), contents_of(others)
    listed = {name: content for name, content in data.items() if name.endswith(".py")}
    if not listed:  # Python under `files` may be run in any way, and may call any function.
        python = reachable(python, (str(file.function) for file in functions))
    theirs = {name: digest_of(content) for name, content in (python | data).items()}
    return code_used_by([*python.values(), *listed.values()]) | theirs


def archive_checksums(config: Config) -> dict[str, str]:
    """An archive holds every file whole, comments and all."""
    ours = {name: sha256(path) for name, path in checkout_files().items()}
    theirs = {name: digest_of(content) for name, content in config.copies().items()}
    return ours | theirs | {"the config": digest_of(config.resolved())}
