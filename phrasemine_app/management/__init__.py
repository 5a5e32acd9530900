"""The management commands, and the options that they share."""
