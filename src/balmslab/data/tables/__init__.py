"""A study's own files: ``dataset: table``. Only what is recognised or declared is used, and the dictionary says which.

``sources`` opens the files and asks the formats. ``layout`` finds when each row is, and ``people`` whose. ``roles``
decides what each column is, by ``names``. ``answers``, ``profile`` and ``sensors`` give the values,
and ``reader`` makes the cube.
"""
