"""Building a study: its configuration, the build plan, the working copy and running dbt."""
