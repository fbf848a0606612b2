"""The rule that every test enforces: what is given to workers could go to another process."""

import pickle

from eigenregions.engine.runtime.workers import Workers


class _Discard:
    def write(self, data):
        pass


class _TaskPickler(pickle.Pickler):
    def persistent_id(self, value):
        """Pass over a `Study`: its analyses run on the coordinator's threads, and share it."""
        return "study" if type(value).__name__ == "Study" else None


def checked_map(workers, task, *arguments, unchecked=Workers.map):
    """`Workers.map`, for tasks that pickle."""
    try:
        _TaskPickler(_Discard(), pickle.HIGHEST_PROTOCOL).dump(task)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise AssertionError(
            f"Give workers a module-level function, or a partial: {error}"
        ) from error
    return unchecked(workers, task, *arguments)
