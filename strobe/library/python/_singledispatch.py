"""How functools.singledispatch registers and chooses implementations."""

from abc import ABCMeta, get_cache_token
from functools import update_wrapper


def _classes_of(annotation):
    """Returns the classes that a class or a union stands for, or None if `annotation` is neither."""
    if isinstance(annotation, type):
        return (annotation,)
    if not hasattr(annotation, "__args__"):
        return None
    from typing import Union, get_origin

    is_union = get_origin(annotation) in (Union, type(int | str))
    return annotation.__args__ if is_union and all(isinstance(cls, type) for cls in annotation.__args__) else None


def _annotated_classes(function):
    annotations = getattr(function, "__annotations__", None)
    if not annotations:
        raise TypeError(
            f"Invalid first argument to `register()`: {function!r}. "
            "Use either `@register(some_class)` or plain `@register` on an annotated function."
        )
    name, annotation = next(iter(annotations.items()))
    if annotation is None or isinstance(annotation, str):
        from typing import get_type_hints

        annotation = get_type_hints(function)[name]
    classes = _classes_of(annotation)
    if classes is None:
        raise TypeError(f"Invalid annotation for {name!r}. {annotation!r} is not a class.")
    return classes


def _distance(cls, base):
    """Returns where `base` comes in the method resolution order of `cls`.

    A virtual base comes just after the furthest class that has it, and after the abstract bases which that one names.
    """
    order = cls.__mro__
    if base in order:
        return order.index(base)
    owner = next(other for other in reversed(order) if issubclass(other, base))
    if owner is object:
        return len(order) - 1.5
    return (
        max(order.index(other) for other in (owner, *owner.__bases__) if other is owner or isinstance(other, ABCMeta))
        + 0.5
    )


def _nearest(cls, registry):
    if cls in registry:
        return cls
    bases = [base for base in registry if base is not object and issubclass(cls, base)]
    bases = [base for base in bases if not any(other is not base and issubclass(other, base) for other in bases)]
    bases.sort(key=lambda base: _distance(cls, base))
    if len(bases) > 1 and _distance(cls, bases[0]) == _distance(cls, bases[1]):
        raise RuntimeError(f"Ambiguous dispatch: {bases[0]} or {bases[1]}")
    return bases[0] if bases else object


def generic_function(default):
    registry = {object: default}
    chosen = {}
    token = get_cache_token()

    def dispatch(cls):
        nonlocal token
        if token != get_cache_token():
            token = get_cache_token()
            chosen.clear()
        if cls not in chosen:
            chosen[cls] = registry[_nearest(cls, registry)]
        return chosen[cls]

    def register(cls, func=None):
        classes = _classes_of(cls)
        if classes is None:
            if func is not None:
                raise TypeError(f"Invalid first argument to `register()`. {cls!r} is not a class or union type.")
            classes, func = _annotated_classes(cls), cls
        elif func is None:
            return lambda func: register(cls, func)
        registry.update(dict.fromkeys(classes, func))
        chosen.clear()
        return func

    def wrapper(*args, **kwargs):
        if not args:
            name = getattr(default, "__name__", "singledispatch function")
            raise TypeError(f"{name} requires at least 1 positional argument")
        return dispatch(args[0].__class__)(*args, **kwargs)

    update_wrapper(wrapper, default)
    wrapper.register, wrapper.dispatch, wrapper.registry = register, dispatch, _MappingProxyType(registry)
    return wrapper
