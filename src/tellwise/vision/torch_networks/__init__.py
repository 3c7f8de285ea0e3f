"""The detector and the matcher in torch, for GPUs. Tests hold them to `networks`."""
