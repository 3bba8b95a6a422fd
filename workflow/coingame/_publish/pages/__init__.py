"""The pages for readers: the report and the explorer."""
