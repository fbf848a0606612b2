import numpy as np

from eigenregions.engine.runtime.aligned import SPARE, aligned


def test_the_view_starts_on_a_cache_line_wherever_the_room_does():
    memory = np.zeros(100, np.float32)
    for start in range(16):
        room = memory[start : start + 5 + SPARE]
        view = aligned(room)
        assert (len(view), view.ctypes.data % 64) == (5, 0)
        assert np.shares_memory(view, room)
