"""Workers, compiled kernels and progress reports."""
