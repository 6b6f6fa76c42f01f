"""The embedded model: fetched once, run by llama.cpp in a child process, and reached like any other server."""
