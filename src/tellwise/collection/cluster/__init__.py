"""A batch on Ray: actors caption pieces of the input, and one process writes each as a part."""
