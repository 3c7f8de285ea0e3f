"""Show, Attend and Tell over grid features and object boxes (Biswas et al. 2020)."""
