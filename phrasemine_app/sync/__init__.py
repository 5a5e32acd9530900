"""Follow a course in its LMS, by the LMS's own API. docs/following.md describes it.

A connector writes the course as the export that the LMS would have made, so the readers of backups
and cartridges decide what it holds and who may see it. `following` imports that on a timer.
Completions come in and teams go out by the same connector. It may import `lti` and the services.
"""
