"""Plain code from async code (``threads``), and async code from plain code (``bridge``)."""
