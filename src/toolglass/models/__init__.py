"""Talking to models: the chat client, stream assembly, providers, the text protocol and the embedded engine."""
