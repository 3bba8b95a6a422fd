"""claims.parquet and claims.md."""

from pathlib import Path
from typing import Any

from coingame._analysis.claims import Claim, check_claims
from coingame._jobs import store
from coingame._tables.markup import markdown_table
from coingame._tables.parquet import schema, skip_pandas, write_table

_PREFACE = """\
# The article's claims

From Alex Bolton, "Winning the Chalkdust coin game", Chalkdust, 3 August 2017. Each is decided in
exact arithmetic. `depends_on_ties` means that it holds for some optimal strategies and not others.

"""


def main(solutions: Path, table: Path, page: Path, shard: dict[str, Any]) -> None:
    skip_pandas()
    claims = list(check_claims(store.load(solutions, shard)[0]))
    columns = dict(zip(Claim._fields, zip(*claims, strict=True), strict=True))
    write_table(table, schema("claims"), [columns])
    page.write_bytes((_PREFACE + markdown_table(Claim._fields, claims)).encode())
