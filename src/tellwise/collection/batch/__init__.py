"""Captioning a folder: what is asked, which photos need it, and the run."""
