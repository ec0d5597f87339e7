"""Print, as JSON, what networkx or igraph reads in graph files.

Usage: readback.py networkx:FILE igraph:FILE ...
"""

import json
import math
import sys
from collections.abc import Iterable, Mapping

import igraph
import networkx

Values = Mapping[str, object]


def typed(values: Values) -> dict[str, str]:
    """Spell each value with its type. igraph has "" or NaN for none."""
    spelled = {}
    for name, value in values.items():
        if name in ("id", "viz") or value == "":
            continue
        if isinstance(value, str):
            spelled[name] = f"string:{value}"
        elif not isinstance(value, float):
            spelled[name] = f"long:{value}"
        elif not math.isnan(value):
            spelled[name] = "double:" + repr(value).removesuffix(".0")
    return spelled


def describe(
    directed: bool,
    nodes: Mapping[str, Values],
    edges: Iterable[tuple[str, str, Values]],
) -> Values:
    weights: dict[str, dict[str, object]] = {node: {} for node in nodes}
    for source, target, values in edges:
        weights[source][target] = values.get("weight", 1)
        if not directed:
            weights[target][source] = values.get("weight", 1)
    return {
        "Directed": directed,
        "Nodes": {node: typed(values) for node, values in nodes.items()},
        "Edges": weights,
    }


def read(library: str, path: str) -> Values:
    if library == "igraph":
        g = igraph.Graph.Read_GraphML(path)
        ids = g.vs["id"]
        return describe(
            g.is_directed(),
            {v["id"]: v.attributes() for v in g.vs},
            ((ids[e.source], ids[e.target], e.attributes()) for e in g.es),
        )
    if path.endswith(".gexf"):
        g = networkx.read_gexf(path)
    else:
        g = networkx.read_graphml(path)
    return describe(g.is_directed(), g.nodes, g.edges(data=True))


if __name__ == "__main__":
    print(json.dumps([read(*arg.split(":", 1)) for arg in sys.argv[1:]]))
