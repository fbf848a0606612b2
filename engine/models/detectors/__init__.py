"""Detectors of pure blue sky and of a bluish cast (2003, section 6)."""
