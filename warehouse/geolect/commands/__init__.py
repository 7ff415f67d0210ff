"""Command implementations shared by the command line, the app and the Python API."""
