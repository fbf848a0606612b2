"""ONNX Runtime sessions that use one thread and report to nobody."""

import os
from typing import Any


def open_session(model: bytes) -> Any:
    """Return an ``InferenceSession`` for a serialised ONNX model.

    Each call of its ``run`` uses the calling thread alone and releases the GIL, so that workers
    can share a session and results do not depend on their number.
    """
    # ONNX Runtime sends usage events to Microsoft unless this is set before it starts.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime  # type: ignore[import-untyped]

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a memory plan for every shape of photo
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
