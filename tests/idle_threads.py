"""Idle BLAS and OpenMP threads sleep, where they would spin on a core that another test needs.

Pytest loads this as a plug-in, so that it comes before the libraries that read these settings.
"""

import os

os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
