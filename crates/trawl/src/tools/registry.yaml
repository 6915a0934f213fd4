# Trawl's sub-tools. Each is a folder here, with its match.yaml, its logic and its fixtures.
tools:
  - sam-gov
  - github-issues
  - web-sweep
  - site-form
