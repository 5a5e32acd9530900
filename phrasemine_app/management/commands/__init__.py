"""One module for each command. Arguments go in, services are called, and a report is printed."""
