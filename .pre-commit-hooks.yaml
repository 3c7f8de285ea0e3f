- id: alt-text
  name: Images have alt text
  description: Lists images whose alt text is missing or a placeholder. Loads no model.
  entry: tellwise alt --check
  language: python
  files: (?i)\.(md|markdown|mdx|qmd|x?html?|re?st|ipynb|[jt]sx|vue|svelte|astro|docx|pptx|epub)$
  require_serial: true
