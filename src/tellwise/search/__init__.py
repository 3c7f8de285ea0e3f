"""Private. Beam search under a request's limits. It knows a model only by its output."""
