# Bellbuoy's sub-tools. Each is a folder beside this file, and is registered in mod.rs.
tools:
  - github-mirror
  - internal-git
  - portal-sse
  - webhook-alert
