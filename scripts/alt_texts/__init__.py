"""Makes the rows on which the adapter for text and context is trained."""
