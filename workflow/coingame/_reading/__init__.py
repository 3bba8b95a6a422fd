"""Numbers, names, YAML and spreadsheets, read as people write them."""
