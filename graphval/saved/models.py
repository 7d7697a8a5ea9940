"""A model as bytes: plain arrays and JSON. Loading one runs no code but graphval's own.

The names of the classes in `_OURS`, and of their fields, are the file format: changing one needs a migration.
Anything else in a model, such as a user's estimator, is kept by skops, and loads only if its class is trusted.
"""

import dataclasses
from collections.abc import Collection, Mapping
from importlib import import_module, metadata
from typing import Any

import numpy as np

from graphval.base.errors import InputError, some
from graphval.classifiers.neighbours import Channel
from graphval.predict.trained import Trained
from graphval.saved import archive

_MODULES = {
    "auto": "_Chosen",
    "blend": "Blend",
    "bp": "BeliefPropagation BeliefModel",
    "circle_features": "CircleLayout",
    "circle_learner": "CircleModel",
    "collective": "Ica Gibbs Relaxation",
    "decision": "DecidedModel",
    "encoding": "Encoding _Measurement _Vocabulary",
    "estimators": "Fitted",
    "features": "FeatureSettings Layout",
    "forward": "LookingBackModel",
    "learner": "LearnerModel",
    "lift": "Lift",
    "plain": "Linear Trees Mean",
    "positives": "PositivesModel _Part",
    "prior": "PriorModel",
    "smooth": "Smooth SmoothModel",
    "spread": "SpreadModel",
    "surroundings": "Digest",
    "vote": "VoteModel",
    "wvrn": "Wvrn WvrnModel",
}
_OURS: dict[str, Any] = {"Trained": Trained} | {
    name: getattr(import_module(f"graphval.classifiers.{module}"), name)
    for module, names in _MODULES.items()
    for name in names.split()
}
_ALWAYS_TRUSTED = ("graphval.classifiers.", "sklearn.", "numpy.dtype")


def to_bytes(trained: Trained) -> bytes:
    """Each object is listed once, after those that it holds, and the model comes last."""
    objects: list[Any] = []
    places: dict[int, int] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return {"scalar": [value.dtype.str, value.item()]}
        if value is None or isinstance(value, str | int | float | np.ndarray):
            return value
        if type(value) in (tuple, list, Channel):
            return {type(value).__name__: list(map(encode, value))}
        if isinstance(value, Mapping):
            return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
        if id(value) not in places:
            if type(value) is _OURS.get(name := type(value).__name__):
                objects.append(
                    [name, {each.name: encode(getattr(value, each.name)) for each in dataclasses.fields(value)}]
                )
            else:
                objects.append([None, _foreign_to_document(value)])
            places[id(value)] = len(objects) - 1
        return {"object": places[id(value)]}

    encode(trained)
    return archive.to_bytes({"objects": objects})


def from_bytes(data: bytes, what: str, trusted: Collection[str] = ()) -> Trained:
    """`what` names the model in a refusal. `trusted` holds the import paths of classes, or of their modules."""
    objects: list[Any] = []

    def decode(value: Any) -> Any:
        match value:
            case np.ndarray():
                return value.copy(order="K")  # read-only arrays would have every kernel compiled a second time
            case {"scalar": [dtype, number]}:
                return np.dtype(dtype).type(number)
            case {"tuple": items}:
                return tuple(map(decode, items))
            case {"list": items}:
                return list(map(decode, items))
            case {"Channel": items}:
                return Channel(*items)
            case {"dict": pairs}:
                return {decode(key): decode(item) for key, item in pairs}
            case {"object": place}:
                return objects[place]
        return value

    try:
        for name, fields in archive.read(data, name=what)["objects"]:
            if name is None:
                objects.append(_foreign_from_document(fields, what, trusted))
            else:
                objects.append(_OURS[name](**{field: decode(value) for field, value in fields.items()}))
        if isinstance(trained := objects[-1], Trained):
            return trained
    except InputError:
        raise
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"{what} is damaged, or is no model that graphval saved.") from error
    raise InputError(f"{what} is no model that graphval saved.")


def _foreign_to_document(value: object) -> dict[str, Any]:
    import skops.io

    try:
        data = skops.io.dumps(value)
    except Exception as error:  # whatever a user's object raises
        raise InputError(f"A `{type(value).__name__}` cannot be saved without pickle: {error}") from error
    return {"skops": np.frombuffer(data, dtype=np.uint8), "scikit-learn": metadata.version("scikit-learn")}


def _foreign_from_document(document: dict[str, Any], what: str, trusted: Collection[str]) -> object:
    import skops.io

    data, version = document["skops"].tobytes(), document["scikit-learn"]
    if version.split(".")[:2] != metadata.version("scikit-learn").split(".")[:2]:
        raise InputError(
            f"{what} holds an estimator of scikit-learn {version}, which another version may get wrong. Install "
            f"scikit-learn=={version}, or fit the model again."
        )
    kinds, named = skops.io.get_untrusted_types(data=data), {path.replace(":", ".") for path in trusted}
    unknown = [
        kind for kind in kinds if not (kind.startswith(_ALWAYS_TRUSTED) or {kind, kind.rpartition(".")[0]} & named)
    ]
    if unknown:
        raise InputError(
            f"{what} holds {some(unknown)}, and loading that runs its code. If you trust it, name it with --trusted."
        )
    return skops.io.loads(data, trusted=kinds)
