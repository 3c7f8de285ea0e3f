"""Private. Where each noun phrase of a caption is in the image, and whether it is there at all."""
