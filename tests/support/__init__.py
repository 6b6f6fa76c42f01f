"""Loopback servers and other parts that the tests share."""
