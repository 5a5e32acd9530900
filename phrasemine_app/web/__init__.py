"""HTTP mechanisms that the pages and the API share: paging a list, and sending a stored file.

Querysets and stored files go in, and pages of rows and responses come out.
It may import the services.
"""
