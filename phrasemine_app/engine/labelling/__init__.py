"""Keyphrases for resources and topics, and labels for topics.

The DIG and a hierarchy of topics go in, and phrases with their sources come out. The package may
import `dig`, `clustering`, `text`, `structures` and `contract`.
"""
