"""Private. What a caption claims, whether the picture bears each claim out, and how to mend it."""
