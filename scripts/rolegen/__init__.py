"""Generate the roles' specs, defaults, tasks and pages from each role's meta/settings.yml."""
