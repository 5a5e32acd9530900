"""The views that an LMS calls, a course's pages inside its frame, and the LTI models' admin.

Requests go in and responses come out. It may import the other views, `tasks`, `lti` and below.
"""
