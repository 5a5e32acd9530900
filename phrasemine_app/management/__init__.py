"""The management commands, and the options that they share. They may import `services`."""
