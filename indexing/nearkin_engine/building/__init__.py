"""The stages of making a build."""
