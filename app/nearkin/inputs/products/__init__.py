"""What is particular to the exports and webhooks of one help desk, tracker, forum or feed."""
