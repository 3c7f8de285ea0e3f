"""Finding photos by what they show: building the index, and ranking by it."""
