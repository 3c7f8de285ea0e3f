"""Private. Words, phrases and how easily they call up a picture. Nothing here loads a model."""
