"""Photos are decoded in other processes, so that a bad file costs nothing else."""
