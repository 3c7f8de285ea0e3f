"""For a process that is one of several running models on a machine."""

from tellwise.graphs.prepare import _core


def share_the_cpu(threads: int) -> None:
    """Call it before any graph is loaded.

    Left alone, OpenVINO starts a thread for every core, and each process pins to the same ones.
    """
    _core().set_property("CPU", {"INFERENCE_NUM_THREADS": threads, "ENABLE_CPU_PINNING": False})
