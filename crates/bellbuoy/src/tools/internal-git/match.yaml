# Keeps one task for each fingerprint in the repository that owns the fix.
work: [task]
targets: [git]
