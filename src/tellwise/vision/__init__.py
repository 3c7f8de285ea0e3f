"""Private. What is in an image apart from any caption: objects, masks, and match with a text."""
