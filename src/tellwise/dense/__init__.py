"""Private. Dense description: regions, their phrases and relations, fused into one sentence."""
