"""The files that captions are written to: one beside each photo, or one for the whole folder."""
