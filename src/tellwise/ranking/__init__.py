"""Private. Orders an image's candidate captions, and learns from what a user picks."""
