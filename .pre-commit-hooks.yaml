- id: alt-text
  name: Images have alt text
  description: Lists images whose alt text is missing or a placeholder. Loads no model.
  entry: tellwise alt --check
  language: python
  files: (?i)\.(md|markdown|mdx|html?)$
  require_serial: true
