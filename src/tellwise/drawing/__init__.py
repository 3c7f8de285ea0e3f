"""Private. Explanations and descriptions as pictures, drawn with Pillow alone."""

from tellwise.drawing.description import draw_description
from tellwise.drawing.explanation import draw_explanation

__all__ = ["draw_description", "draw_explanation"]
