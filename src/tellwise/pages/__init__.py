"""Private. Finds images that lack alt text in Markdown, MDX and HTML, and writes it in place."""
