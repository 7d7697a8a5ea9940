"""Class values: their types, their order, and their text form on the command line and in files."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from graphval.base.arrays import Array, Ints
from graphval.base.errors import InputError, some, suggest
from graphval.base.progress import log

Class: TypeAlias = str | int | bool
Classes: TypeAlias = tuple[Class, ...]

UNKNOWN = -1
MAX_CLASSES = 1000
_CLASS_NAMES = re.compile(
    r"(is[ _]?)?(label|class|target|topic|verdict|spam|banned|laundering)|(.*_|is ?)?fraud(ulent|ster)?(_?flag)?"
)
_OFTEN_GAPS = ("null", "nan", "n/a", "#n/a", "\\n", "?")


def as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def names_a_class(name: str) -> bool:
    """Whether a property or a column is called as classes usually are."""
    return bool(_CLASS_NAMES.fullmatch(name.lower()))


def find_class(value: object, classes: Sequence[Class], option: str) -> int:
    """The position in `classes` of `value`, which may be a class's text form."""
    for position, known in enumerate(classes):
        if _names(value, known):
            return position
    raise InputError(
        f"{option} is `{value}`, which is not a class.{suggest(value, map(as_text, classes))} "
        "Declare a class that no node has yet with --class."
    )


def merged(*lists: Iterable[Class]) -> Classes:
    """The classes of all the lists, in order."""
    return tuple(sorted({value for classes in lists for value in classes}))


def recode(codes: Ints, source: Sequence[Class], target: Sequence[Class]) -> Ints:
    """Positions in `source` as positions in `target`. A class that `target` lacks becomes unknown."""
    position = {value: index for index, value in enumerate(target)}
    return np.array([*(position.get(value, UNKNOWN) for value in source), UNKNOWN], dtype=np.int32)[codes]


def values_of(codes: Ints, classes: Sequence[Class]) -> Array:
    """The class of each code as a Python value, and None where it is unknown."""
    return np.array([*classes, None], dtype=object)[codes]


def encode_classes(
    column: "pd.Series", unknown: Iterable[object] = (), declared: Iterable[object] = ()
) -> tuple[Classes, Ints]:
    """The sorted class list of a column, and each row's position in it."""
    present = column.notna().to_numpy()
    values = column[present]
    types = set(map(type, values)) if values.dtype == object else set()
    if types & {list, dict, np.ndarray} or (bool in types and types & {int, float}):
        raise _mixed(column.name, (kind.__name__ for kind in types))
    found, distinct = pd.factorize(values)
    if len(distinct) > MAX_CLASSES:
        raise InputError(
            f"`{column.name}` has {len(distinct):,} different values, and the limit is {MAX_CLASSES:,} "
            "classes. Check that --target names the class."
        )
    blanks = ["", *unknown]
    seen = [plain(value) for value in distinct.tolist()]
    kept = [value for value in seen if not any(_names(blank, value) for blank in blanks)]
    kinds = {type(value) for value in kept}
    if len(kinds) > 1 or not kinds <= {str, int, bool}:
        raise _mixed(column.name, (kind.__name__ for kind in kinds))
    classes = _declared(declared, kept, column.name) or merged(kept)
    warn_of_lookalikes(classes)
    if not declared and (gaps := [value for value in classes if str(value).casefold() in _OFTEN_GAPS]):
        log.warning("Warning: the class %s may stand for no class. If so, name it with --unknown.", some(gaps))
    codes = np.full(len(column), UNKNOWN, dtype=np.int32)
    codes[present] = recode(found, seen, classes)
    return classes, codes


def warn_of_lookalikes(classes: Iterable[object]) -> None:
    """Warn of classes that differ only in case or surrounding space."""
    groups: dict[str, list[object]] = {}
    for value in classes:
        groups.setdefault(str(value).strip().casefold(), []).append(value)
    for group in groups.values():
        if len(group) > 1:
            log.warning(
                "Warning: the classes %s differ only in case or surrounding space, and count as different.",
                some(group),
            )


def like(given: Iterable[object], examples: Sequence[Class]) -> list[Class]:
    """Values of --class, which may be text, in the type of the classes `examples`."""
    values = [plain(value) for value in given]
    kind = type((*examples, *values, "")[0])
    try:
        if kind is bool:
            return [bool(["false", "true"].index(as_text(value).lower())) for value in values]
        return [kind(as_text(value)) for value in values]
    except ValueError:
        raise InputError(f"The classes are of type {kind.__name__}, but --class gives {some(values)}.") from None


def _declared(declared: Iterable[object], seen: list[Class], target: object) -> Classes:
    classes = merged(like(declared, seen))
    if len(classes) > MAX_CLASSES:
        raise InputError(f"--class declares {len(classes):,} classes, and the limit is {MAX_CLASSES:,}.")
    if classes and (stray := sorted(set(seen) - set(classes))):
        raise InputError(
            f"`{target}` holds {some(stray)}, which --class does not declare. Declare every class, or mark "
            "a value as no class with --unknown."
        )
    return classes


def plain(value: object) -> Class:
    """A Python value. Whole floats become integers, since tables with gaps hold integers so."""
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if isinstance(value, float) and value.is_integer() else value  # type: ignore[return-value]


def _names(given: object, value: Class) -> bool:
    text = as_text(plain(given))
    return (text.lower() if isinstance(value, bool) else text) == as_text(value)


def _mixed(target: object, kinds: Iterable[str]) -> InputError:
    return InputError(
        f"`{target}` holds values of type {some(sorted(kinds))}. Classes must be all strings, all integers or "
        "all booleans. If one value stands for no class, name it with --unknown."
    )
