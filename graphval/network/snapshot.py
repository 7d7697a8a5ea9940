"""The immutable snapshot of a network, and the views of it that classifiers see."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
import pandas as pd

from graphval.base.arrays import Array, Floats, Ints, Mask, frozen
from graphval.base.errors import InputError, some, suggest
from graphval.base.public import public
from graphval.base.randomness import node_uniforms
from graphval.network import matrices
from graphval.network.attributes import Attribute
from graphval.network.class_lists import ClassLists, name_for_the_rest
from graphval.network.classes import UNKNOWN, Class, Classes, find_class, merged, recode
from graphval.network.design import Design
from graphval.network.edges import edge_aggregates, read_history
from graphval.network.fingerprint import digest, parts_of
from graphval.network.foreign import as_pandas, graph_frames
from graphval.network.frames import read_nodes
from graphval.network.history import History, Present
from graphval.network.keys import key_hashes, positions_of
from graphval.network.links import Links
from graphval.network.matrices import edge_table, feature_attributes, per_node, shown_classes
from graphval.network.patterns import Aggregate
from graphval.network.routes import same_routes
from graphval.network.subgraph import TYPE, WEIGHT, to_frames
from graphval.network.supplied import Supplied
from graphval.network.task import NEED_A_DATABASE, Task, as_tuple
from graphval.network.timeline import Timeline, lag_between

if TYPE_CHECKING:
    from graphval.base import keyword_types

_NODE = "(node)"  # the column for a graph's own nodes, named as no attribute is


@dataclass(frozen=True, kw_only=True, eq=False)
class View:
    """What a classifier may see: no hidden class, no class list read from hidden nodes, no sampling design."""

    keys: Array
    links: Links
    attributes: Mapping[str, Attribute]
    classes: Classes
    codes: Ints  # each node's position in `classes`, or -1 where its class is not shown
    _key_hashes: Array
    _timeline: Timeline | None = None  # if the nodes have times
    _cut: Mask | None = None  # in a view of a few nodes' surroundings: the nodes whose links were not all read

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def labelled(self) -> Mask:
        shown: Mask = self.codes != UNKNOWN
        return shown

    def hiding(self, nodes: Ints | Mask) -> "View":
        """This view with the classes of `nodes` hidden too. The class list stays."""
        codes = self.codes.copy()
        codes[nodes] = UNKNOWN
        timeline = self._timeline and self._timeline.showing(codes != UNKNOWN)
        return replace(self, codes=frozen(codes), _timeline=timeline)

    @property
    def _forward(self) -> bool:
        """Whether the nodes to predict come later than the labelled ones, so that learning must go forward in time."""
        return self._timeline is not None and self._timeline.lag is not None

    def uniforms(
        self, columns: int, seed: int, *purpose: str | int, nodes: Ints | Mask | slice = slice(None)
    ) -> Floats:
        """A row of uniform numbers per node, which depends only on its key, the seed and the purpose."""
        return node_uniforms(self._key_hashes[nodes], columns, seed, *purpose)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Network:
    """Nodes in key order, with their links, attributes, classes and sampling design.

    Get one from `from_frames`, `from_networkx`, `from_arrays` or `Database.snapshot`.
    """

    keys: Array
    links: Links
    classes: Classes
    codes: Ints  # each node's position in `classes`, or -1
    declared: bool  # whether `classes` was given, rather than read off the labelled nodes
    design: Design
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    time: Array | None = None  # datetime64[s]
    label_time: Array | None = None  # when each class became known; kept only with `time`
    history: History | None = None  # kept only where the temporal protocol needs it
    groups: Attribute | None = None  # of --by: a category with no gaps
    values: Floats | None = None  # of --value
    lists: ClassLists | None = None  # if the target holds lists of classes
    supplied: Supplied | None = None  # of --predictions
    unknown: tuple[str, ...] = ()  # the values that mean no class
    may_go_forward: bool = True  # false if links have times of their own, or for the replay of a run that did not
    task: Task | None = None
    notes: tuple[str, ...] = ()  # what was left out while reading

    @staticmethod
    @public(Task, without=NEED_A_DATABASE)
    def from_frames(
        nodes: "pd.DataFrame",
        edges: "pd.DataFrame | None" = None,
        *,
        key: str = "id",
        target: str,
        relationship: str | None = None,
        **options: "Unpack[keyword_types.FromFrames]",
    ) -> "Network":
        """A network from a table of nodes and a table of links, of pandas or polars.

        Where an option names a property, that is a column: of `edges` for `weight`, `aggregate` and `link_time`, and
        otherwise of `nodes`.

        Args:
            nodes: A row for each node.
            edges: A row for each link, whose columns `source` and `target` hold keys.
            key: The column, or the index, that identifies a node.
            target: The column that holds the class, with a gap where it is unknown.
            relationship: The column of `edges` that holds each link's type.
            aggregate: Columns of `edges` to learn from, each as `column` or `TYPE.column`.

        Example:
            network = gv.Network.from_frames(papers, citations, target="topic", features=["year", "title"])
        """
        nodes, edges = as_pandas(nodes, "nodes"), None if edges is None else as_pandas(edges, "edges")
        given: Any = options | {"aggregate": edge_aggregates(edges, relationship, options.get("aggregate"))}
        task = Task(node_label="", target=target, key=key, **given)
        if task.predictions and target not in nodes.columns:  # no class need be known
            nodes = nodes.assign(**{target: None})
        if key not in nodes.columns and key == nodes.index.name:
            nodes = nodes.reset_index()
        parts, order = read_nodes(nodes, task)
        network = Network(**parts, links=Links.build(len(order), {}))
        history = read_history(nodes, edges, network.keys, task, relationship)
        return network._made_of(replace(history, routes={**history.routes, **same_routes(nodes, order, task)}), task)

    @staticmethod
    @public(Task, without=NEED_A_DATABASE)
    def from_networkx(
        graph: Any,
        *,
        target: str,
        key: str | None = None,
        relationship: str | None = None,
        **options: "Unpack[keyword_types.FromFrames]",
    ) -> "Network":
        """A network from a NetworkX graph of any kind. Where an option names a property, that is an attribute.

        Args:
            graph: The graph. Its edges' weights count only if `weight` names them.
            target: The attribute that holds the class. The nodes that lack it are predicted.
            key: An attribute that identifies a node. Default: the nodes are their own keys.
            relationship: The attribute that holds each edge's type.
            aggregate: Attributes of the edges to learn from, each as `name` or `TYPE.name`.

        Example:
            network = gv.Network.from_networkx(networkx.karate_club_graph(), target="club")
        """
        named = filter(None, (relationship, options.get("weight"), *_link_properties(options)))
        nodes, edges = graph_frames(graph, key or _NODE, list(named))
        for name in (target, key):
            if name is not None and not any(name in row for row in graph.nodes.values()):
                raise InputError(f"No node has the attribute `{name}`.{suggest(name, set(nodes) - {key or _NODE})}")
        if not graph.is_directed() and options.get("direction", "undirected") != "undirected":
            raise InputError("The graph is undirected, so its links have no --direction. Leave that out.")
        return Network.from_frames(nodes, edges, key=key or _NODE, target=target, relationship=relationship, **options)

    @staticmethod
    @public()
    def from_arrays(
        adjacency: Any,
        classes: Any,
        *,
        feature: Any = None,
        labelled: Any = None,
        unknown: Class | Sequence[Class] = (),
        keys: Any = None,
        weights: Any = None,
        direction: Literal["undirected", "out", "in"] = "undirected",
    ) -> "Network":
        """A network from arrays, as SciPy, scikit-network and PyTorch Geometric hold one.

        Args:
            adjacency: A square matrix of weights, sparse or dense; or an array of shape (2, edges) that holds the
                positions of each edge's ends; or None. If every link is stored both ways, each pair counts once.
            classes: Each node's class, with None or NaN where it is unknown.
            feature: A row for each node: a dense matrix, a sparse one such as counts of words, or a DataFrame.
            labelled: True for the nodes whose class may be used, such as a training mask. The others are predicted.
            unknown: A value in `classes` that means no class, such as -1. One or several.
            keys: Each node's key. Default: its position.
            weights: For an array of edges, the weight of each.
            direction: Which neighbours inform a node: all, those that it links to, or those that link to it.

        Example:
            network = gv.Network.from_arrays(data.edge_index, data.y, features=data.x, labelled=data.train_mask)
        """
        shown = shown_classes(classes, labelled, bool(as_tuple(unknown)))
        names = np.arange(len(shown)) if keys is None else per_node(keys, "keys", len(shown)).to_numpy()
        nodes = pd.DataFrame({"keys": names, "classes": shown})
        edges = None if adjacency is None else edge_table(adjacency, weights, names, direction == "undirected")
        network = Network.from_frames(
            nodes, edges, key="keys", target="classes", unknown=unknown, weight=matrices.WEIGHT, direction=direction
        )
        if feature is None:
            return network
        return replace(network, attributes=feature_attributes(feature, np.argsort(network._positions(names))))

    @staticmethod
    @public(Task, without=NEED_A_DATABASE)
    def from_subgraph(
        subgraph: Any,
        *,
        key: str = "id",
        target: str,
        node_label: str | None = None,
        relationship: str | Sequence[str] = (),
        **options: "Unpack[keyword_types.FromFrames]",
    ) -> "Network":
        """A network from a `py2neo.Subgraph`.

        Args:
            subgraph: The nodes and relationships, as `to_subgraph()` gives them.
            node_label: Keep only the nodes with this node label.

        Example:
            network = gv.Network.from_subgraph(graph.run(query).to_subgraph(), target="topic")
        """
        weight = options.get("weight")
        nodes, edges = to_frames(subgraph, key, node_label, relationship, weight, _link_properties(options))
        options["weight"] = None if weight is None else WEIGHT
        return Network.from_frames(nodes, edges, key=key, target=target, relationship=TYPE, **options)

    def __len__(self) -> int:
        return len(self.keys)

    def __repr__(self) -> str:
        return (
            f"<Network of {len(self):,} nodes and {self.links.count:,} links: {self.labelled.sum():,} labelled, "
            f"{self.working.sum():,} working, {len(self.classes)} classes>"
        )

    @property
    def known(self) -> Mask:
        """Nodes with a class, in scope or not."""
        known: Mask = self.codes != UNKNOWN
        return known

    @property
    def labelled(self) -> Mask:
        """Nodes in scope with a class."""
        return self.known & self.design.scope

    @property
    def working(self) -> Mask:
        """Nodes in scope without one."""
        return ~self.known & self.design.scope

    @cached_property
    def fingerprint(self) -> str:
        """A digest of everything that can change a result, prefixed with the version of its recipe."""
        return digest(self._contents())

    def view(self, shown: Mask | None = None) -> View:
        """What a classifier sees when only the classes of the `shown` nodes are visible (default: all)."""
        self._require_one_class_each()
        codes = self.codes if shown is None else np.where(shown, self.codes, UNKNOWN)
        classes = self.classes
        if not self.declared:
            counts = np.bincount(codes[codes != UNKNOWN], minlength=len(classes))
            classes = tuple(value for value, count in zip(classes, counts, strict=True) if count)
        return View(
            keys=self.keys,
            links=self.links,
            attributes=self.attributes,
            classes=classes,
            codes=frozen(recode(codes, self.classes, classes)),
            _key_hashes=self._key_hashes,
            _timeline=self._timeline(codes != UNKNOWN),
        )

    def _require_one_class_each(self) -> None:
        if self.lists is not None and self.lists.several:
            raise InputError(
                f"{self.lists.several:,} nodes have several classes. Name one with --positive, to predict whether "
                f"a node has it: one of {some(self.classes)}."
            )

    def _one_against_the_rest(self, positive: object) -> "Network":
        """With two classes: `positive`, and a name for all others that no later label can change."""
        code = find_class(positive, self.classes, "--positive")
        one, rest = self.classes[code], name_for_the_rest(self.classes[code])
        classes, supplied = merged([one, rest]), self.supplied
        has_it = self.codes == code if self.lists is None else self.lists.having(code)
        codes = np.where(self.known, np.where(has_it, classes.index(one), classes.index(rest)), UNKNOWN)
        if supplied is not None:
            as_two = [one if value == one else rest for value in supplied.classes]
            supplied = replace(supplied, classes=classes, codes=recode(supplied.codes, as_two, classes))
        codes = frozen(codes.astype(np.int32))
        return replace(self, classes=classes, codes=codes, declared=True, lists=None, supplied=supplied)

    def _for_class(self, positive: object) -> "Network":
        """Where the target holds lists, the class of interest makes it one of two classes."""
        if self.lists is not None and positive is not None:
            return self._one_against_the_rest(positive)
        self._require_one_class_each()
        return self

    def _timeline(self, shown: Mask) -> Timeline | None:
        if self.time is None:
            return None
        lag = lag_between(self.time, shown, self.design.scope & ~shown) if self.may_go_forward else None
        return Timeline(self.time, self.label_time, lag).showing(shown)

    @cached_property
    def _comes_later(self) -> bool:
        """Whether the nodes to predict are later than the labelled ones, which then are no random sample of them."""
        if self.time is None or self.design.kind != "uniform" or not self.may_go_forward:
            return False
        return lag_between(self.time, self.labelled if self.labelled.any() else self.known, self.working) is not None

    def _with_codes(self, codes: Ints) -> "Network":
        """The same network with other classes known, sharing everything else."""
        network = replace(self, codes=frozen(codes.astype(np.int32)))
        vars(network)["_key_hashes"] = self._key_hashes
        return network

    def _made_of(self, history: History, task: Task) -> "Network":
        """These nodes with the links and aggregates that `history` gives them, as of the task's date."""
        notes = list(self.notes)
        if task.as_of is not None:
            notes += history.gaps("--as-of")
            history = history.as_of(task.as_of)
        links, left_out = history.links()
        return replace(
            self,
            links=links,
            attributes=history.features(self.attributes),
            history=history if task._keeps_history else None,
            may_go_forward=not (task._dated and history.is_dated),
            notes=(*notes, *left_out),
        )

    def _among(self, kept: Mask) -> "Network":
        """The kept nodes and the links between them. If `kept` is a `Present`, as they stood at its moment."""
        moment, kept = kept.before if isinstance(kept, Present) else None, np.asarray(kept)
        attributes = {name: attribute.of(kept) for name, attribute in self.attributes.items()}
        history = self.history and self.history.among(kept)
        if history is None or moment is None:
            links = self.links.among(kept)
        else:
            history = history.before(moment)
            links, attributes = history.links()[0], history.features(history.own(attributes))
        return replace(
            self,
            keys=frozen(self.keys[kept]),
            links=links,
            history=history,
            codes=frozen(self.codes[kept]),
            design=self.design.of(kept),
            attributes=attributes,
            time=None if self.time is None else self.time[kept],
            label_time=None if self.label_time is None else self.label_time[kept],
            groups=self.groups and self.groups.of(kept),
            values=None if self.values is None else frozen(self.values[kept]),
            supplied=self.supplied and self.supplied.of(kept),
            lists=self.lists and self.lists.of(kept),
        )

    def _positions(self, keys: Any) -> Ints:
        """Where each key is, or -1."""
        return positions_of(keys, self.keys)

    @cached_property
    def _key_hashes(self) -> Array:
        return frozen(key_hashes(self.keys))

    def _contents(self) -> Iterable[Any]:
        design, links = self.design, self.links
        yield from (self.keys, self.classes, self.codes, self.declared, self.time)
        yield from (design.scope, design.cohorts, design.cohort_names, design.working_probability)
        yield from (links.direction, links.count_once)
        for name, matrix in (links.direct if links.crowded else links).by_type.items():
            yield from (name, *parts_of(matrix))
        for name, groups in links.groups.items() if links.crowded else ():
            yield from (name, *parts_of(groups.members), groups.hubs)
        for name, attribute in self.attributes.items():
            yield from (name, attribute.kind, attribute.names)
            yield from parts_of(attribute.values) if attribute.kind == "tokens" else [attribute.values]
        if self.groups is not None:
            yield from ("--by", self.groups.names, self.groups.values)
        if self.values is not None:
            yield from ("--value", self.values)
        if self.label_time is not None:
            yield from ("--label-time", self.label_time)
        if self.supplied is not None:
            yield from self.supplied.contents()
        if self.history is not None:
            yield from self.history.contents()


def _link_properties(options: Mapping[str, Any]) -> list[str]:
    """The properties of links that `link_time` and `aggregate` name."""
    aggregated = (
        Aggregate.parse(text).property if "." in text else text for text in as_tuple(options.get("aggregate"))
    )
    return [name for name in (options.get("link_time"), *aggregated) if name is not None]
