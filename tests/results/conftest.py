import pyarrow.parquet as pq
import pytest

from coingame._publish.own_tables import as_table
from coingame._results.listings import table_texts


@pytest.fixture
def as_texts(tmp_path):
    def listed(frame):
        pq.write_table(as_table(frame), tmp_path / "own.parquet")
        return table_texts(tmp_path / "own.parquet")

    return listed
