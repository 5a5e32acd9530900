"""The Document Index Graph, which holds a course's texts as paths of stems.

Analyses go in. Feature vectors, token tables and the matches between two documents come out. The
package may import `text`, `structures` and `contract`.
"""
