"""The network in torch: for training, CUDA and Apple GPUs."""
