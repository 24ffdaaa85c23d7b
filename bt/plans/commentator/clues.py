"""Learning where an action is done, and with which items, from when it is on offer and when it is not.

An offer shows that the action needs no item beyond those held. A refusal, which is a decision in its place that lacks
it, shows that it needs some item that was not held. So the candidates only ever narrow, unless the rules change.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

from .web import Web


@dataclass
class Clues:
    """What has been seen of one action, in any game."""

    place: str | None = None
    """Where it was last on offer, or else where it was discovered."""
    suspects: list[str] | None = None
    """The items that were held at every offer. None before the first."""
    refusals: list[list[str]] = field(default_factory=list)
    """The items held at each refusal. One that is part of another says nothing more, and is left out."""
    nearby: list[str] = field(default_factory=list)
    """The items that have been there for the taking in its place."""

    def offered(self, place: str | None, held: list[str]) -> None:
        if self.suspects is None and place != self.place:
            self.refusals, self.nearby = [], []
        # If none is left, another item has opened it, and what was known no longer holds.
        suspects = [item for item in held if item in (self.suspects or ())] or list(held)
        self.place, self.suspects = place, [] if self.suspects == [] else suspects
        self.refusals = [each for each in self.refusals if not set(self.suspects) <= set(each)]

    def refused(self, held: list[str]) -> None:
        if self.suspects is not None and set(self.suspects) <= set(held):
            self.suspects, self.refusals = None, []
        if not any(set(held) <= set(each) for each in self.refusals):
            self.refusals = [*(each for each in self.refusals if not set(each) <= set(held)), list(held)]

    def plausible(self, items: list[str]) -> list[str]:
        """Of some items, those that would explain every refusal alone, or failing that, some refusal."""
        alone = [item for item in items if all(item not in each for each in self.refusals)]
        return alone or [item for item in items if any(item not in each for each in self.refusals)]


@dataclass
class Sleuth:
    """Keeps its best guess at each watched action's needs in the web, where the search for a next step finds it."""

    clues: dict[str, Clues] = field(default_factory=dict)
    given: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The needs that the game has stated, for each of those actions that it has mentioned in this game."""

    def note(self, web: Web, action: str, has_new_needs: bool) -> None:
        """The game has just told the web of an action."""
        if has_new_needs or action not in self.given:
            self.given[action] = web.topics[action].needs if has_new_needs else ()
        self.clues.setdefault(action, Clues(web.place))

    def watch(self, web: Web, choices: Collection[str]) -> None:
        gifts = (web.topics[choice].gives for choice in choices)
        at_hand = [name for name in gifts if name and web.topics[name].kind == "item"]
        for action, clues in self.clues.items():
            self._recall(web, action)
            given = self.given.get(action, ())
            place = next((need for need in given if web.topics[need].kind == "place"), clues.place)
            held = [item for item in web.held if item not in given]
            # What has been done once may simply be over.
            is_due = action in self.given and action not in web.reached and place in (None, web.place)
            if action in choices:
                clues.offered(web.place, held)
            elif is_due and all(map(web.is_met, given)):
                clues.refused(held)
            if place is not None and place == web.place:
                clues.nearby += [item for item in at_hand if item not in clues.nearby]
            guess = self._guess(web, action, at_hand)
            web.topics[action].needs = self._with_place(web, action, guess or [])
            if guess is None:
                web.stalled.add(action)
            elif not all(map(web.is_met, guess)) or not is_due:
                web.stalled.discard(action)

    def needs_of(self, web: Web, action: str) -> tuple[str, ...]:
        return self._with_place(web, action, self.clues[action].suspects or [])

    def _recall(self, web: Web, action: str) -> None:
        """Bring back what an earlier game showed, so that it knows an item's use on sight."""
        clues = self.clues[action]
        known = [(clues.place, "place"), *((item, "item") for item in clues.suspects or ()), (action, "action")]
        for name, kind in known:
            if name is not None and name not in web.topics:
                web.add(name, kind, None, None)  # pyright: ignore[reportArgumentType]

    def _with_place(self, web: Web, action: str, items: list[str]) -> tuple[str, ...]:
        given, place = self.given.get(action, ()), self.clues[action].place
        if place is None or any(web.topics[need].kind == "place" for need in given):
            return *given, *items
        return *given, place, *items

    def _guess(self, web: Web, action: str, at_hand: list[str]) -> list[str] | None:
        """The items to try next: the plausible ones at hand, and enough others to explain every refusal.

        None if no item that it knows of could.
        """
        clues = self.clues[action]
        if not (clues.suspects or clues.refusals):
            return []
        items = self._candidates(web, action)
        guess = [item for item in items if item in web.held or item in at_hand]
        # The game has said that there is something to learn, so empty hands count as a refusal.
        for refusal in clues.refusals or [[]]:
            if set(guess) <= set(refusal):
                others = [item for item in items if item not in refusal]
                if not others:
                    return None
                guess.append(min(others, key=lambda item: (not web.topics[item].ways, web.rank_key(item))))
        return guess

    def _candidates(self, web: Web, action: str) -> list[str]:
        """The plausible items. The unpromising ones wait until all places have been seen and all else tried."""
        clues, given = self.clues[action], self.given.get(action, ())
        known = [name for name, topic in web.topics.items() if topic.kind == "item" and name not in given]
        items = clues.plausible(clues.suspects or [name for name in known if name in web.held or web.topics[name].ways])
        has_more_to_see = any(
            topic.kind == "place" and topic.ways and name not in web.reached for name, topic in web.topics.items()
        )
        promising = [item for item in items if self._is_promising(web, action, item)]
        if all(set(promising) - set(each) for each in clues.refusals or [[]]):
            return promising
        return [] if has_more_to_see and clues.suspects is None else items

    def _is_promising(self, web: Web, action: str, item: str) -> bool:
        """A key seldom lies by its lock, and one that opens something dreaded is best left where it is."""
        if item in self.clues[action].nearby:
            return False
        dreaded = (clues for name, clues in self.clues.items() if web.importance(name) < 0 and name != action)
        return all(clues.plausible(clues.suspects or []) != [item] for clues in dreaded)
