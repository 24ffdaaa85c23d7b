"""A save of version 1 as a document of version 2.

Version 1 was the memory layout of the first release. Every name and number below is a fact about that layout.
"""

import base64
import re
from typing import Any

import numpy as np

_COLUMNS = (
    *("x", "y", "heading", "radius", None, "speed", "velocity_x", "velocity_y", "moved_by", None, "next_think"),
    *(None, None, "pace", "within", "turns", "adrift", "least_left", "stalled_for"),
)
FIRST_COLUMNS = frozenset(filter(None, _COLUMNS))
"""Those that every save has."""
_MOVED_BY, _NEXT, _END, _WITHIN = 8, 11, 12, 14
_STATUSES = {"S": "SUCCESS", "F": "FAILURE", "R": "RUNNING", "I": "INVALID"}
_OUTLINE = re.compile(r'(\S+) "(.*)"(?: with (\d+) children)?', re.DOTALL)
_REPLANS_PER_STEP = 24
_FIELDS = ("level", "systems", "stateful", "teams", "trees", "cast", "state")
_STATE = (
    *("time", "steps", "next_id", "on_error", "rng", "level", "rows", "bodies"),
    *("board", "teams", "boards", "attributes", "agents", "systems"),
)
_AGENT = ("statuses", "current", "nodes", "children", "enabled", "period", "order", "perception")

DECORATORS = dict.fromkeys(
    (
        *("Cooldown", "Decorator", "Delay", "Probability", "Repeat", "RunLimit", "Service", "Subtree", "TimeLimit"),
        *("Block", "EternalGuard", "ForEach", "Inverter", "OneShot", "PassThrough", "Retry", "StatusToBlackboard"),
        *("FailureIsRunning", "FailureIsSuccess", "RunningIsFailure", "RunningIsSuccess", "SuccessIsFailure"),
        *("SuccessIsRunning", "Timeout"),
    ),
    1,
)
"""The built-in classes that had one child, and no count of children in an outline."""


def from_version_1(file: dict[str, Any]) -> dict[str, Any]:
    return _others(file, _FIELDS) | _Upgrade(file).document()


def _others(fields: dict[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    """They are passed on, for the load to report."""
    return {name: value for name, value in fields.items() if name not in known}


def _record(name: str, **fields: Any) -> dict[str, Any]:
    return {"$record": [f"outwit.{name}", fields]}


def _body(row: list[Any]) -> dict[str, Any]:
    return {name: value for name, value in zip(_COLUMNS, row, strict=True) if name}


def _numbers(encoded: Any) -> Any:
    kind, shape, data = encoded["$array"]
    return np.frombuffer(base64.b64decode(data), kind).reshape(shape)


class _Values:
    """Rewrites values. In version 1 every container was tagged, and a shared one had an "id" where it first stood."""

    def __init__(self) -> None:
        self.shared: list[Any] = []
        self.planned_for: dict[int, Any] = {}
        """Of each order, by the `id` of its fields."""
        self._numbers: dict[int, int] = {}

    def convert_whole(self, encoded: Any) -> Any:
        self._numbers = {}
        return self._convert(encoded)

    def share(self, value: Any) -> dict[str, int]:
        self.shared.append(value)
        return {"$ref": len(self.shared) - 1}

    def open(self, value: Any) -> Any:
        return self.shared[value["$ref"]] if isinstance(value, dict) and "$ref" in value else value

    def pairs(self, value: Any) -> list[Any]:
        value = self.open(value)
        return value["$dict"] if "$dict" in value else list(value.items())

    def _convert(self, encoded: Any) -> Any:
        if not isinstance(encoded, dict):
            return encoded
        if "ref" in encoded:
            return {"$ref": self._numbers[encoded["ref"]]}
        (kind,) = encoded.keys() - {"id"}
        if "id" not in encoded:
            return self._content(kind, encoded[kind])
        number = self._numbers[encoded["id"]] = self.share(None)["$ref"]
        self.shared[number] = self._content(kind, encoded[kind])
        return {"$ref": number}

    def _pairs(self, pairs: list[Any]) -> list[Any]:
        return [[self._convert(key), self._convert(item)] for key, item in pairs]

    def _content(self, kind: str, body: Any) -> Any:
        match kind:
            case "list":
                return list(map(self._convert, body))
            case "dict" if all(type(key) is str and not key.startswith("$") for key, _ in body):
                return dict(self._pairs(body))
            case "dict" | "ordered" | "counter":
                body = self._pairs(body)
            case "tuple" | "set" | "frozenset":
                body = list(map(self._convert, body))
            case "deque":
                body = [body[0], list(map(self._convert, body[1]))]
            case "defaultdict":
                body = [body[0], self._pairs(body[1])]
            case "iterator":
                body = [self._convert(body[0]), body[1]]
            case "random":
                body = self._convert(body)
            case "node":
                body = [body[0], f"#{body[1]}"]
            case "record":
                body = [body[0], fields := dict(self._pairs(body[1]))]
                if body[0] == "outwit.Order":
                    self.planned_for[id(fields)] = fields.pop("_planned_for")
                    fields["complete"] = fields["status"] != "no path"
            case "level":
                overlays = [dict(zip(("name", "shape", "blocks"), each, strict=True)) for each in body]
                body = {"floors": [{"overlays": overlays}]}
            case "departed":
                member, row, board = body
                body = dict(zip(("id", "name", "team", "tags"), member, strict=True), is_agent=bool(row[_MOVED_BY]))
                body |= {"body": _body(row), "board": self._content("dict", board), "attributes": {}}
        return {f"${kind}": body}


class _Upgrade:
    def __init__(self, file: dict[str, Any]) -> None:
        self._file, self._values = file, _Values()
        self._factories = list(map(self._factory, file["trees"]))
        self._state = self._values.convert_whole(file["state"])
        self._agents = dict(self._values.pairs(self._state["agents"]))
        self._order, self._rows = self._state["rows"]["$tuple"], _numbers(self._values.open(self._state["bodies"]))
        self._nodes = {id: self._nodes_of(id, number) for id, *_, number in file["cast"] if number is not None}

    def document(self) -> dict[str, Any]:
        file, state, values = self._file, self._state, self._values
        boards, attributes, teams = (dict(values.pairs(state[name])) for name in ("boards", "attributes", "teams"))
        systems = dict(values.pairs(state["systems"]))
        systems |= {
            "events": self._events(systems["events"]),
            "sense": self._senses(),
            "query": self._queue(systems["query"]),
            "move": self._moves(systems["move"]),
        }
        entities = []
        for id, name, team, tags, number in file["cast"]:
            entity = {"id": id, "name": name, "team": team, "tags": tags}
            entity |= {"board": boards[id], "attributes": attributes.get(id, {})}
            if number is not None:
                entity = _others(self._agents[id], _AGENT) | entity
                entity |= {"factory": number, "enabled": self._agents[id]["enabled"], "nodes": self._nodes[id]}
            entities.append(entity)
        periods = [self._number(self._agents[id]["period"]) if id in self._agents else 0.0 for id in self._order]
        return _others(state, _STATE) | {
            "time": self._number(state["time"]),
            **{name: state[name] for name in ("steps", "next_id", "on_error", "board")},
            "random": state["rng"],
            "level": file["level"] and file["level"] | {"now": state["level"]},
            "own": [],
            "teams": [{"name": team, "board": teams[team]} for team in file["teams"]],
            "entities": entities,
            "bodies": {"id": self._order, **_body(self._rows.T.tolist()), "think_period": periods},
            "factories": self._factories,
            "systems": [
                {"name": name} | ({"state": systems[name]} if name in systems else {}) for name in file["systems"]
            ],
            "shared": values.shared,
        }

    def _number(self, value: Any) -> float:
        return _numbers({"$array": value["$scalar"]}).item() if isinstance(value, dict) else value

    def _factory(self, recipe: dict[str, Any]) -> dict[str, Any]:
        outline = []
        for position, line in enumerate(recipe["outline"]):
            kind, name, size = _OUTLINE.fullmatch(line).groups()  # pyright: ignore[reportOptionalMemberAccess]
            outline.append({"path": f"#{position}", "kind": kind, "name": name, "children": size and int(size)})
        return recipe | {"arguments": self._values.convert_whole(recipe["arguments"]), "outline": outline}

    def _nodes_of(self, id: int, factory: int) -> dict[str, Any]:
        agent, outline = self._agents[id], self._factories[factory]["outline"]
        nodes: list[Any] = [{"status": _STATUSES[letter], "state": {}} for letter in agent["statuses"]]
        composites = [node for node, entry in zip(nodes, outline, strict=True) if entry["children"] is not None]
        for node, current in zip(composites, agent["current"]["$tuple"], strict=True):
            if current is not None:
                node["current"] = f"#{current}"
        for node, children in zip(composites, agent.get("children", ()), strict=False):
            node["children"] = [f"#{child}" for child in children]
        for key, value in self._values.pairs(agent["nodes"]):
            position, _, name = key.partition(".")
            nodes[int(position)]["state"][name] = value
        for node in nodes:
            if {"_asking", "_answer", "_retry_at"} <= (state := node["state"]).keys():
                is_asking, answer, state["_claim"] = state.pop("_asking"), state.pop("_answer"), None
                if is_asking:
                    status = "waiting" if answer is None else "served"
                    node["ticket"] = self._values.share(
                        _record(
                            "Ticket",
                            may_succeed=True,
                            status=status,
                            answer=answer,
                            work=0,
                            is_for_route=False,
                            served_in=0,
                        )
                    )
        return {f"#{position}": node for position, node in enumerate(nodes)}

    def _node(self, reference: Any) -> tuple[int, dict[str, Any]]:
        id, path = self._values.open(reference)["$node"]
        return id, self._nodes[id][path]

    def _events(self, state: dict[str, Any]) -> dict[str, Any]:
        fields = ("due", "number", "agent", "event")
        under_way = [
            _record("Delivery", **dict(zip(fields, each["$tuple"], strict=True))) for each in state["under_way"]
        ]
        return state | {"under_way": under_way}

    def _senses(self) -> dict[str, Any]:
        renamed: dict[str, Any] = {"scanned": "in_view", "traces": "last_sensed"}
        return {
            "agents": [
                _record(
                    "Sensed", agent={"$entity": id}, **{renamed.get(k, k): v for k, v in agent["perception"].items()}
                )
                for id, agent in self._agents.items()
                if "perception" in agent
            ]
        }

    def _queue(self, state: dict[str, Any]) -> dict[str, Any]:
        claims, line = [], []
        for reference, claim in self._values.pairs(state["claims"]):
            agent, spot, radius = claim["$tuple"]
            claims.append(self._values.share(_record("Claim", agent=agent, radius=radius, spot=spot)))
            self._node(reference)[1]["state"]["_claim"] = claims[-1]
        for job in state["jobs"]:
            id, node = self._node(job["node"])
            kept = {name: job[name] for name in ("level", "contexts", "params", "luck", "slices")}
            kept["walker"] = _record("Walker", radius=job["radius"], costs={}, keys={"$frozenset": []})
            line.append(
                _record("WaitingQuery", agent={"$entity": id}, ticket=node["ticket"], done_in_turn=job["turn"], **kept)
            )
        budget = state["budget"]
        routes = {"route_budget": budget if budget == {"$float": "inf"} else _REPLANS_PER_STEP, "route_spent": 0.0}
        queries = {"query_budget": budget, "query_spent": state["spent"], "query_line": line}
        others = _others(state, ("budget", "spent", "jobs"))
        return others | {"claims": claims, **queries, **routes, "route_line": []}

    def _moves(self, state: dict[str, Any]) -> dict[str, Any]:
        routes, moves = _numbers(self._values.open(state["routes"])), []
        for agent_id, row in zip(self._order, self._rows.tolist(), strict=True):
            if order := self._agents.get(agent_id, {}).get("order"):
                order = order if "$ref" in order else self._values.share(order)
                planned_for = self._values.planned_for[id(self._values.open(order)["$record"][1])]
                waypoints = [{"$tuple": point} for point in routes[int(row[_NEXT]) : int(row[_END]), :2].tolist()]
                way = {
                    "within": row[_WITHIN],
                    "partial": False,
                    "stages": [_record("Stage", waypoints=waypoints, passage=None)],
                }
                moves.append(_record("Move", order=order, planned_for=planned_for, **way))
        moving = [each for each in state["out_of_date"] if self._values.open(each)["$record"][1]["status"] == "moving"]
        return _others(state, ("routes", "out_of_date", "has_bodies")) | {
            "moves": moves,
            "walkers": [],
            "crossings": [],
            "takeovers": [],
            "replans": [{"$tuple": [each, _record("Replan", ticket=None, afresh=True)]} for each in moving],
        }
