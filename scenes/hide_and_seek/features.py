"""What the models are told."""

from ... import eqs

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
