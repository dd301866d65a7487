"""Clusters: finding them, naming them, and keeping their ids."""
