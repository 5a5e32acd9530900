"""The concept hierarchy, built by Incremental Hierarchical Term Clustering (IHTC).

Each resource's candidate phrases go in, and `ConceptChanges` come out. The package may import
`labelling`, `dig`, `text`, `structures` and `contract`.
"""
