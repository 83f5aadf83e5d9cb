"""Keeping one measurement from affecting the next."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context


def apart(work, *arguments):
    """Run in a new process, which shares neither memory nor a warm JVM with any other step.

    A child's peak memory starts at its parent's, so the parent must stay small.
    """
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()
