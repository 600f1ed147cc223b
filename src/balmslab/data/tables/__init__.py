"""A study's own files: ``dataset: table``. Only what is recognised or declared is used, and the dictionary says which.

``reader`` takes these steps in turn:

1. ``sources`` opens the files and asks the formats. ``layout`` and ``times`` find when each row is.
2. ``people`` and ``places`` find whose it is, and ``diary`` the day that a report is about.
3. ``roles`` decides what each of the ``measures`` is, by params and by ``names``.
4. ``reports``, ``profile`` and ``sensors`` give the values, and ``merging`` one value a day from several files.
"""
