"""Imageability- and length-controllable captioning by mask-predict (Kastner et al. 2021)."""
