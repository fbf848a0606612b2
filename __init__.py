"""Where a class sits in the frame, which segmenter finds it best, and colour correction."""
