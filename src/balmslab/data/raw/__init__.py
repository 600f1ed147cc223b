"""Reading files as people and spreadsheets save them. Every reader goes through this package.

``folders`` finds files in a folder or zip, ``cells`` turns one into rows of cells, and ``reading`` tidies those.
``sheets`` gives typed columns, with ``numbers`` and ``dates`` for the spellings of each.
"""
