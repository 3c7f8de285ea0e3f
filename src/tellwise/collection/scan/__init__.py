"""Finding a folder's photos, and following them when they change or move."""
