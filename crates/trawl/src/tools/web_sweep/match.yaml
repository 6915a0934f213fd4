tool: web-sweep
documents:
  - format: html
  - format: xml      # a sitemap or a feed
  - format: archive  # either of them, in gzip
