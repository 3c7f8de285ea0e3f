"""Private. Runs a model over a dataset, and reports how good and how obedient its captions are."""
