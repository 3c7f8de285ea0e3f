"""Private. The default model: a frozen base, our adapter, and the back ends that run them."""
