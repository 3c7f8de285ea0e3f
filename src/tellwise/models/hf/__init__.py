"""Private. `hf:NAME`: image-text-to-text models, run by transformers."""
