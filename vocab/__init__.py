"""Word lists: what lmm-agent knows about English words."""
