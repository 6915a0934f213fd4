# Tells the owner of a failure by an HTTP request.
work: [alert]
targets: [webhook, ntfy, slack, discord]
