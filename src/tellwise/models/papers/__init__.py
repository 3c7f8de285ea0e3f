"""Private. The three published architectures. Importing `catalogue` must not import PyTorch."""
