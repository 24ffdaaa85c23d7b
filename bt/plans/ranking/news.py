"""What an agent knows to be in play. It hears of each change after its reaction time."""

import math
from collections.abc import Collection, Iterable

from py_trees.common import Status

from ....common.checks import Point
from ....common.errors import OutwitError
from ... import Agent, Entity, Node

Tags = str | Iterable[str]

NEWS = "target"
"""The kind of event that `announce` sends."""


def _known_to(me: Entity) -> dict[Entity, frozenset[str]] | None:
    """None until a `KeepUp` has run. A game may have its own `known`, so it takes all three keys to tell."""
    board = me.board
    known = dict.get(board, "known")
    if known is None or dict.get(board, "unheard") is None or dict.get(board, "interests") is None:
        return None
    if type(known) is not dict:
        raise _taken(me)
    return known


def _taken(me: Entity) -> OutwitError:
    return OutwitError(f'KeepUp needs the board key "known" of {me!r} for itself. Give your own key another name.')


def as_tags(tags: Tags, what: str) -> tuple[str, ...]:
    """One tag or several, in an order that is the same in every run."""
    listed = list(tags) if isinstance(tags, Iterable) and not isinstance(tags, str) else [tags]
    if not all(isinstance(tag, str) for tag in listed):
        raise OutwitError(f'{what} must be a tag or a list of tags, such as "enemy", not {tags!r:.80}.')
    return tuple(sorted(set(map(str, listed))))


def announce(entity: Entity, agents: Iterable[Agent], by: Entity | None = None) -> None:
    """Tell agents that an entity has appeared, gone or changed its tags. Whoever did it, `by`, knows at once."""
    others = [agent for agent in agents if agent is not by and agent is not entity]
    entity.world.notify(others, NEWS, entity.position, entity)
    for agent in others:
        if _known_to(agent) is not None:
            agent.board["unheard"][entity] = entity.world.time + agent.senses.longest_reaction
    if by is not None:
        learn(by, entity)


def learn(me: Entity, entity: Entity) -> None:
    """News only makes the agent look, so two pieces that overtake each other still leave it right."""
    known = _known_to(me)
    if known is None:
        return
    tags = entity.tags.intersection(me.board["interests"]) if entity.alive and entity is not me else None
    if not tags:
        known.pop(entity, None)
    elif known.get(entity) != tags:
        known[entity], me.board["heard_at"] = tags, me.world.time


def knows(me: Entity, entity: Entity | None) -> bool:
    """Whether the entity is in play, as far as `me` has heard."""
    known = _known_to(me)
    return entity is not None and (entity.alive if known is None else entity in known)


def tags_of(me: Entity, entity: Entity) -> frozenset[str]:
    """As far as `me` has heard."""
    return (_known_to(me) or {}).get(entity, entity.tags)


def heard_at(me: Entity) -> float:
    """When it last heard of a new target."""
    return -math.inf if _known_to(me) is None else dict.get(me.board, "heard_at", -math.inf)


def known_with(me: Entity, tag: str) -> list[Entity]:
    """Everyone else with a tag: as far as `me` has heard if it has a `KeepUp` node, and otherwise in truth."""
    known = _known_to(me)
    if known is not None:
        _check_interest(me, tag)
        return [entity for entity, tags in known.items() if tag in tags]
    found = me.world.tagged(tag)
    if me.alive and tag in me.tags:
        found.remove(me)
    return found


def nearby(me: Entity, tags: Collection[str], radius: float, around: Point | None = None) -> list[Entity]:
    """Those known with any of the tags, within a straight distance of `me` or of a point."""
    known, centre = _known_to(me), around or me.position
    if known is None:
        known = {entity: entity.tags for tag in tags for entity in known_with(me, tag)}
    else:
        for tag in tags:
            _check_interest(me, tag)
    return [e for e, its in known.items() if not its.isdisjoint(tags) and math.dist(e.position, centre) <= radius]


def _check_interest(me: Entity, tag: str) -> None:
    if tag not in me.board["interests"]:
        raise OutwitError(f'{me!r} hears no news of "{tag}", so it would never find one. Add that tag to its KeepUp.')


class KeepUp(Node):
    """Takes in the news about entities with some tags, and succeeds. Tick it first, on every tick.

    The agent starts out knowing those already in play. With `by_sight` it starts out knowing none, and also
    learns of each that its senses notice.
    """

    saved = ()

    def __init__(self, tags: Tags, by_sight: bool = False, name: str | None = None) -> None:
        self.tags, self.by_sight = as_tags(tags, "The tags of KeepUp"), by_sight
        super().__init__(name or f"Keep up with {', '.join(self.tags)}")

    def update(self) -> Status:
        agent = self.agent
        if _known_to(agent) is None:
            if "known" in agent.board:
                raise _taken(agent)
            agent.board.update(known={}, unheard={}, interests=self.tags)
            for tag in () if self.by_sight else self.tags:
                for entity in self.world.tagged(tag):
                    learn(agent, entity)
        for event in agent.take_events(NEWS):
            if event.source is not None:
                learn(agent, event.source)
        # The senses hold only so many events, for so long. What they have dropped is heard at the slowest reaction.
        if unheard := agent.board["unheard"]:
            for entity in [each for each, due in unheard.items() if self.world.has_reached(due)]:
                learn(agent, entity)
                del unheard[entity]
        if self.by_sight:
            for entity in agent.visible:
                learn(agent, entity)
        return Status.SUCCESS
