"""A class's activity goes in, and what its instructor can act on comes out. Nothing is stored.

`reading` gathers what the class has opened. `pace` says how far it has come and who has stopped,
`neglect` what it passes over, and `trends` when it read each topic. `report` joins them. It may
import `learners` and the packages below.
"""
