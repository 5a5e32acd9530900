"""The LTI 1.3 protocol, with the app as the tool. docs/lti.md describes it.

An LMS's messages go in. Accounts, courses, memberships and signed answers come out. It may import
the services and the models. Its views are in `views.lti`.
"""
