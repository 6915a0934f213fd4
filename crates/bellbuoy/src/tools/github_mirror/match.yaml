# Publishes a repository's source and tasks, once nothing in them is found unfit to publish.
work: [mirror]
targets: [git, gitea, github, plainforge]
