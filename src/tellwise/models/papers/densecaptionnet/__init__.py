"""Dense-CaptionNet: regions, their phrases and attributes, then one sentence (Khurram et al.)."""
