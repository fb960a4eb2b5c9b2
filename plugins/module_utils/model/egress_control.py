"""What the planner and Squid's keeper agree on."""

# The socket at which the keeper says which policy is in force.
CONTROL = "control"
# Squid's answer to a request that shows the revision in force.
REVISION_STATUS = 410
