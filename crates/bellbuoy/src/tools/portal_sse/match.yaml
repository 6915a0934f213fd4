# Tells the hub what has happened in the forge, so that the portal's event stream can.
work: [round]
targets: [git, gitea, github, plainforge]
