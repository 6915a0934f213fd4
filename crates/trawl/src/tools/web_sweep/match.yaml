tool: web-sweep
documents:
  - format: html
