"""Jobs: running a build, keeping uploads for their imports, and starting the jobs that are due."""
