"""The `demo` command, which runs the site with a sample course."""
