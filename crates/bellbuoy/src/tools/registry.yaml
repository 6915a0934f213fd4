# Bellbuoy's sub-tools. Each is a folder beside this file, and is registered in mod.rs.
tools:
  - internal-git
  - webhook-alert
