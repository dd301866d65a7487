"""Care of an installation: backup, restore and purge."""
