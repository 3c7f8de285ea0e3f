"""The files that hold texts outside the collection: reading, writing and restoring them."""
