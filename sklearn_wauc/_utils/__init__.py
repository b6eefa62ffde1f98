"""Small helpers that every layer above the core may use."""
