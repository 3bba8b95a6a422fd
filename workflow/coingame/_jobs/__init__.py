"""One small module for each rule: read, call, write."""
