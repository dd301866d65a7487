"""Reading documents from files as people export them."""
