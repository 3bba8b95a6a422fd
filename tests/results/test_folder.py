"""A working folder's receipts, while other jobs write theirs."""

from coingame._results.folder import Folder, Receipt, atomic


def test_a_receipt_that_another_job_is_writing_is_not_yet_published(tmp_path):
    folder = Folder(tmp_path)
    folder.give_receipt("results/g/summary.parquet", Receipt("0"))
    with atomic(folder._receipt_path("results/archive.crate.zip")) as partial:
        partial.write_text("1")
        assert folder.published() == ["results/g/summary.parquet"]
    assert folder.published() == ["results/archive.crate.zip", "results/g/summary.parquet"]
