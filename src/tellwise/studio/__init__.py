"""The page for reviewing a collection, and the HTTP API under it."""
