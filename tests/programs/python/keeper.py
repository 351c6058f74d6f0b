"""Keeps blocks of distinct sizes from all kinds of frames, and can print what tracemalloc knows of them."""

import _thread
import _tracemalloc
import gc
import os
import sys
from collections.abc import Awaitable, Generator, Iterator

kept: list[bytes] = []


def keep(size: int) -> None:
    kept.append(b"k" * size)


class Store:
    def __init__(self) -> None:
        self.entries: dict[int, str] = {}
        keep(101)

    def fill(self) -> None:
        for key in range(3000):
            self.entries[key] = "%400d" % key

    def __del__(self) -> None:
        keep(102)


def sizes() -> Generator[int, None, None]:
    keep(103)
    try:
        yield 104
    except KeyError:
        keep(105)
    yield 106


def delegate() -> Iterator[int]:
    yield from sizes()


class Pause:
    def __await__(self) -> Iterator[None]:
        yield
        keep(107)


async def wait(pause: Awaitable[None]) -> None:
    await pause
    keep(108)


def fail(depth: int) -> None:
    try:
        if not depth:
            raise KeyError
        fail(depth - 1)
    finally:
        keep(110 + depth)


def größe(size: int) -> int:
    keep(size)
    return size


def in_thread(done: _thread.LockType) -> None:
    keep(120)
    done.release()


def churn(number: int) -> None:
    waste = [{"key": (number, number / 3)}]
    del waste


def remember(number: int) -> object:
    return [{"key": (number, number / 7)}]


def main() -> None:
    Store()
    for size in delegate():
        keep(size)
    thrown = sizes()
    next(thrown)
    thrown.throw(KeyError())
    coroutine = wait(Pause())  # type: ignore[arg-type]
    for _ in coroutine.__await__():
        keep(109)
    try:
        fail(1)
    except KeyError:
        sorted([115], key=größe)
    for number in range(130, 160):  # Each is likely to have the address of the one before.
        exec(compile("\n" * number + f"keep({number})", f"made{number}.py", "exec"))
    for number in range(200, 300):  # The interpreter specialises these calls as it goes.
        größe(
            number)
        Store()
    done = _thread.allocate_lock()
    done.acquire()
    _thread.start_new_thread(in_thread, (done,))
    done.acquire()


if "traced" in sys.argv:
    _tracemalloc.start(20)
main()
remembered = [churn(number) or remember(number) for number in range(200)]  # type: ignore[func-returns-value]
store = Store()
store.fill()
if "traced" in sys.argv:
    print([(sys.getsizeof(block), _tracemalloc._get_object_traceback(block)) for block in kept])
else:
    gc.disable()
    for _ in range(100):
        cycle: list[object] = []
        cycle.append(cycle)
    del cycle
    print((sys.getallocatedblocks(), [name for name in os.environ if name.startswith("PYTHON")]))
sys.stdout.flush()
os._exit(0)  # With everything still live.
