"""Seeded, captioned training pictures that look nothing like COCO photos."""
