"""What can be done with a collection. The routes, the commands and the embedded client call these."""
