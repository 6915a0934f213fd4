# Keeps one task for each fingerprint, and one change or task for each edit, in the repository that owns the fix.
work: [task, proposal]
targets: [git, gitea, github, plainforge]
