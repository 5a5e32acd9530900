"""The REST API and the xAPI endpoint. docs/api.md describes them.

JSON or a file goes in, and JSON comes out. DRF authenticates, throttles and dispatches. Requests
and responses are typed with msgspec, since DRF's serializers take their formats from the host's
global settings. It may import `tasks`, `web`, the services and the models, and never `views`.
"""
