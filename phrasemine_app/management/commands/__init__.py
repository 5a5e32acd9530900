"""One module for each command. Arguments go in, and a report comes out.

They may import `services` and the layers below it.
"""
