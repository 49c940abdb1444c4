"""Jobs that fire at a time, at intervals or by a cron line, and outlive the process.

``scheduler`` is the face. ``keywords`` turns a caller's arguments into a ``timing``, ``store``
keeps the jobs and hands each occurrence to one taker, and ``firing`` runs them.
"""
