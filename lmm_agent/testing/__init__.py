"""A user's regression tests: ``cases`` reads them, and ``rehearsal`` runs them on a stand-in."""
