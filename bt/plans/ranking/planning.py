"""Choosing a target, following its plan, and knowing when to let it go."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from ....common.checks import finite, number, positive
from ....common.errors import OutwitError, unknown
from ... import Entity
from .intent import Planner
from .news import heard_at, knows, tags_of
from .personality import checked_stat, roll
from .ranker import Ranker, work_of
from .result import Ranking, sheet_of
from .sheet import LeftOut
from .steps import Approach, Collect
from .targets import pool_of


class Plans(Planner):
    """Picks a target, runs the subtree of its pool, and then picks again. Fails while no target scores above zero.

    The subtree finds the pick under the key `target`. The latest ranking is `agent.decisions[ranker.name]`.

    Args:
        plans: A subtree for the tag of each pool, such as `collect(...)` or `attack(...)`.
        rolls: For some tags, a stat of the personality. Their pools count only if a roll against it passes.
        margin: Switch to a target that scores this share more than the present one.
        review: Seconds between rankings while a plan runs. News of a target brings the next one forward.
        commit: The least seconds from the start of one plan to the start of the next.
        give_up: Seconds after which a plan has failed.
        retry_after: Seconds for which the target of a failed plan is left alone.
    """

    saved: ClassVar = {
        "plans.ranked_at": "_ranked_at",
        "plans.handicap": "_handicap",
        "plans.off_limits": "_off_limits",
        "plans.failed": "_failed",
        "plans.found_nothing": "_found_nothing",
    }

    def __init__(
        self,
        ranker: Ranker,
        plans: Mapping[str, Behaviour],
        *,
        rolls: Mapping[str, str] | None = None,
        margin: float = 0.5,
        review: float = 1.5,
        commit: float = 0.5,
        give_up: float = 20.0,
        retry_after: float = 3.0,
        name: str | None = None,
    ) -> None:
        if not isinstance(ranker, Ranker):
            raise OutwitError(f"Plans starts with a ranking.Ranker, not {ranker!r:.80}.")
        self.ranker, self.plans = ranker, dict(plans)
        self.rolls = {tag: checked_stat(stat) for tag, stat in (rolls or {}).items()}
        tags = [pool.tag for pool in ranker.pools]
        for tag in (*self.plans, *self.rolls):
            if tag not in tags:
                raise unknown(f'The ranker "{ranker.name}"', "pool", tag, tags)
        for tag in tags:
            if not isinstance(self.plans.get(tag), Behaviour):
                raise OutwitError(f'The pool "{tag}" has no plan. Give it a subtree, such as ranking.collect(...).')
        super().__init__(name or f"Plans for {ranker.name}", list(self.plans.values()), commit)
        self.margin, self.review = number(margin, "margin", 0), positive(review, "review")
        self.give_up, self.retry_after = number(give_up, "give_up", 0), finite(retry_after, "retry_after", 0)
        self._ranked_at = -math.inf
        self._handicap = 1.0
        """How many times better the best target was than the one drawn. That much is no reason to switch."""
        self._off_limits: list[str] = []
        self._failed: dict[Entity, float] = {}
        self._found_nothing = False

    def update(self) -> Status:
        if not self._owns_the_board():
            # An interruption may begin and end within one tick, which does not stop this branch.
            self._drop()
        if self._since is not None:
            self._reconsider()
        if self._since is not None and self._follow() is Status.RUNNING:
            return Status.RUNNING
        if not self._may_change():
            return Status.RUNNING
        if self._found_nothing and not self._is_due():
            return Status.FAILURE
        if not self._may_rank():
            return Status.RUNNING
        self._off_limits = [tag for tag, stat in self.rolls.items() if not roll(self.agent, stat)]
        self._found_nothing = not self._take_up(self._rank())
        if self._found_nothing:
            return Status.FAILURE
        self._follow()
        return Status.RUNNING

    def _follow(self) -> Status:
        target, overdue = self.agent.board["target"], self.world.has_reached((self._since or 0.0) + self.give_up)
        status = Status.FAILURE if overdue else self.run(self.current_child)
        if status is Status.FAILURE and knows(self.agent, target):
            self._failed[target] = self.world.time + self.retry_after
        if status is not Status.RUNNING:
            self._drop()
        return status

    def _is_due(self) -> bool:
        has_news = heard_at(self.agent) > self._ranked_at
        return self.world.has_reached(self._ranked_at + (min(self.commit, self.review) if has_news else self.review))

    def _reconsider(self) -> None:
        target, tag = self.agent.board["target"], self.agent.board["plan"]
        if not knows(self.agent, target):
            # The built-in steps end such a plan themselves, since an attack still wants what was dropped.
            if not any(isinstance(node, Approach | Collect) for node in self.plans[tag].iterate()):
                self._drop()
            return
        if tag not in tags_of(self.agent, target):
            self._drop()
            return
        if not (self._is_due() and self._may_change() and self._may_rank()):
            return
        ranking = self._rank()
        score = ranking.score_of(target)
        if score <= 0:
            self._drop()
        elif ranking.top_score > score * self._handicap * (1 + self.margin) and ranking.best is not target:
            self._take_up(ranking)
        else:
            sheet_of(ranking).keep(target, "was kept, since nothing is clearly better")

    def _may_rank(self) -> bool:
        return self.has_turn(work_of(self.ranker, self.agent), may_succeed=False)

    def _rank(self) -> Ranking:
        self._ranked_at = self.world.time
        self._failed = {target: until for target, until in self._failed.items() if not self.world.has_reached(until)}
        is_choosy = bool(self._failed or self._off_limits)
        ranking = self.ranker.rank(self.agent, self._is_allowed if is_choosy else None)
        if is_choosy:
            sheet_of(ranking).leave_out(list(self._left_out()))
        self.agent.decisions[self.ranker.name] = ranking
        return ranking

    def _is_allowed(self, target: Entity) -> Any:
        return target not in self._failed and target.tags.isdisjoint(self._off_limits)

    def _left_out(self) -> Iterator[LeftOut]:
        for tag in self.plans:
            known = pool_of(self.agent, tag, {})
            for row, target in enumerate(known.entities):
                if not self._is_allowed(target):
                    yield target, tag, tuple(known.points[row].tolist()), self._objection_to(target)

    def _objection_to(self, target: Entity) -> str:
        if target in self._failed:
            return f"its plan failed, so it is left alone until {self._failed[target]:.1f} s"
        return f"the roll against {next(self.rolls[tag] for tag in self._off_limits if tag in target.tags)} failed"

    def _take_up(self, ranking: Ranking) -> bool:
        if ranking.tag is None or ranking.top_score <= 0:
            return False
        self._handicap = ranking.top_score / ranking.score_of(ranking.best)
        self._adopt(ranking.tag, ranking.best, self.plans[ranking.tag])
        return True
