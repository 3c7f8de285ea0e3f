"""Trains the shipped adapters on a GPU, many photos a step. docs/training.md has the commands."""
