"""Coroutines that can clean up after a task that is cancelled before its first step.

Python raises such a cancellation ahead of a coroutine's first line, where no `try` is in force.
So the coroutine and its function are wrapped, in objects that pass for them under `inspect`.
"""

import asyncio
import functools
import inspect
from collections.abc import Awaitable, Callable, Coroutine, Generator
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Coroutine[Any, Any, Any]])
_CleanUp = Callable[[], Awaitable[None]]


class _Proxy:
    _target: Any

    def __getattribute__(self, name: str) -> Any:
        return type(self._target) if name == "__class__" else object.__getattribute__(self, name)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_target"), name)


async def _raise_after(clean_up: _CleanUp, error: BaseException) -> None:
    await clean_up()
    raise error


class _CoroutineProxy(_Proxy, Coroutine[Any, Any, Any]):
    def __init__(self, coroutine: Coroutine[Any, Any, Any], clean_up: _CleanUp) -> None:
        self._target = coroutine
        self._clean_up = clean_up

    def __await__(self) -> Generator[Any, None, Any]:
        return cast("Generator[Any, None, Any]", self._target.__await__())

    def send(self, value: Any) -> Any:
        return self._target.send(value)

    def throw(self, *exception: Any) -> Any:
        has_begun = inspect.getcoroutinestate(self._target) != inspect.CORO_CREATED
        try:
            return self._target.throw(*exception)
        except asyncio.CancelledError as error:
            if has_begun:
                raise
            self._target = _raise_after(self._clean_up, error)
        return self._target.send(None)

    def close(self) -> None:
        self._target.close()


class _FunctionProxy(_Proxy):
    def __init__(self, function: Any, prepare: Callable[..., _CleanUp]) -> None:
        self._target = function
        self._prepare = prepare
        functools.update_wrapper(self, function)

    def __call__(self, *arguments: Any, **keywords: Any) -> _CoroutineProxy:
        coroutine = self._target(*arguments, **keywords)
        return _CoroutineProxy(coroutine, self._prepare(*arguments, **keywords))


def if_cancelled_unstarted(prepare: Callable[..., _CleanUp]) -> Callable[[_Function], _Function]:
    """Decorates a coroutine function. `prepare` gets each call's arguments, and returns what to
    await before such a cancellation goes on."""

    def decorate(function: _Function) -> _Function:
        return cast(_Function, _FunctionProxy(function, prepare))

    return decorate
