"""Serving a class: who may come in, and whose turn it is."""
