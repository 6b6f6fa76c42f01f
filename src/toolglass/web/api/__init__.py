"""The routes, a file for each view of the page."""
