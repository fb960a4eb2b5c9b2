"""What the planner and Squid's supervisor agree on."""

# The socket at which the supervisor says which policy is in force.
CONTROL = "control"
# Squid's answer to a request that shows the revision in force.
REVISION_STATUS = 410
