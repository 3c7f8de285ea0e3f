- id: alt-text
  name: Images have alt text
  description: Lists images whose alt text is missing or a placeholder. Loads no model.
  entry: tellwise alt --check
  language: python
  files: (?i)\.(md|markdown|mdx|mdown|mkd|qmd|x?html?|re?st|ipynb|[jt]sx|vue|svelte|astro|do[ct][xm]|p(pt|ps|ot)[xm]|epub)$
  require_serial: true
