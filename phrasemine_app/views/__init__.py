"""The HTML pages, with a module for each part of a course.

A view takes a request, calls services and renders a template. It may import `tasks`, `lti`, `web`,
the services and the models, and never the API. docs/contributing.md shows how to add one.
"""
