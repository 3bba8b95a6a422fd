"""The archive: pack it, and verify it."""
