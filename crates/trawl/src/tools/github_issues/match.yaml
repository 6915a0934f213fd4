tool: github-issues
documents:
  # One page of a repository's issues.
  - format: json-array
    fields: [number, title]
