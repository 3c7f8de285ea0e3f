"""Private. What goes beyond one sentence: paragraphs, tags and captions for a LoRA."""
