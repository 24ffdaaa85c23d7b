"""What the models are told."""

from ... import eqs
from .belief import LEADS

FEATURES = {
    "distance": eqs.Distance("player"),
    "in_sight": eqs.LineOfSight("player"),
    "enemy_faces_player": eqs.Aim("player"),
    "player_faces_enemy": eqs.Facing("player"),
    "enemy_to_item": eqs.Distance(eqs.Tagged("item")),
    "player_to_item": eqs.Distance(eqs.Tagged("item")).at("player"),
    "enemy_to_wall": eqs.Clearance(),
    "player_to_wall": eqs.Clearance().at("player"),
}
"""All are relative, so that a model carries over to other layouts."""

_IS_AHEAD = eqs.Facing("guess 0", toward="guess 2")

FAIR_FEATURES = {
    "trip": eqs.Distance("self"),
    **{f"goal_to_guess_{lead}": eqs.Distance(f"guess {lead}") for lead in LEADS},
    **{f"enemy_to_guess_{lead}": eqs.Distance(f"guess {lead}").at("self") for lead in (0, 2, 4)},
    **{f"goal_sees_guess_{lead}": eqs.LineOfSight(f"guess {lead}") for lead in (0, 2)},
    **{f"walks_toward_guess_{lead}": eqs.Facing("self", toward=f"guess {lead}") for lead in LEADS},
    "goal_to_next_item": eqs.Distance("next_item"),
    "goal_is_ahead": _IS_AHEAD,
    "enemy_is_ahead": _IS_AHEAD.at("self"),
    "goal_to_middle": eqs.Distance("middle"),
    "enemy_to_middle": eqs.Distance("middle").at("self"),
    "walks_toward_middle": eqs.Facing("self", toward="middle"),
    **{key: eqs.Value(key) for key in ("clue_age", "has_clue", "items_left")},
}
"""About a trip, from where the enemy stands to a goal, and about where the player may be meanwhile."""
