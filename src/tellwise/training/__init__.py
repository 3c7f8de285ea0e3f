"""Private. One training loop, and a recipe for each model. Needs the `train` extra."""
