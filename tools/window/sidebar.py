"""The column beside the game: its status, its controls and the key to its shapes."""

from collections.abc import Mapping, Sequence

import pygame

from ...scenes import Action
from .ink import BLUE, INK, SOFT, WHITE, lettering
from .scenery import draw_shape

WIDTH = 290
_MARGIN, _LINE = 14, 21


class Sidebar:
    """Draws from the top down, and remembers where each action's line is."""

    def __init__(self, surface: pygame.Surface) -> None:
        self._surface, self._y = surface, _MARGIN
        self.lines: list[tuple[pygame.Rect, Action]] = []
        surface.fill(WHITE)

    def title(self, text: str) -> None:
        self.note(text, 28, INK)

    def note(self, text: str, size: int = 18, colour: str = SOFT) -> None:
        words = lettering(text, size, colour, WIDTH - 2 * _MARGIN)
        self._surface.blit(words, (_MARGIN, self._y))
        self._y += words.get_height() + 8

    def facts(self, facts: Mapping[str, object]) -> None:
        for name, value in facts.items():
            self._surface.blit(lettering(name[:1].upper() + name[1:], 20, SOFT), (_MARGIN, self._y))
            self._surface.blit(lettering(value), (_MARGIN + 100, self._y))
            self._y += _LINE - 2
        self._y += 8

    def actions(self, actions: Sequence[Action], armed: Action | None) -> None:
        """In two columns, if their labels are short."""
        columns = 2 if len(actions) > 5 and all(len(each.label) <= 16 for each in actions) else 1
        width = (WIDTH - _MARGIN) // columns
        for index, action in enumerate(actions):
            row, column = divmod(index, columns)
            line = pygame.Rect(_MARGIN / 2 + column * width, self._y + row * (_LINE + 2), width, _LINE)
            is_on = action is armed or action.is_on()
            pygame.draw.rect(self._surface, "#dcecf7" if is_on else WHITE, line, border_radius=4)
            key = lettering(action.key.capitalize(), 18, WHITE if is_on else INK)
            cap = pygame.Rect(line.x + _MARGIN / 2, line.y + 2, max(key.get_width() + 8, 18), _LINE - 4)
            pygame.draw.rect(self._surface, BLUE if is_on else "#aab0b9", cap, 0 if is_on else 1, 3)
            label = lettering(action.label, 18 if columns == 2 else 20)
            self._surface.blit(key, key.get_rect(center=cap.center))
            self._surface.blit(label, label.get_rect(midleft=(cap.right + 6, cap.centery + 1)))
            self.lines.append((line.move(self._surface.get_abs_offset()), action))
        self._y += -(-len(actions) // columns) * (_LINE + 2) + (10 if actions else 0)

    def legend(self, looks: Mapping[str, tuple[str, str]]) -> None:
        for index, (name, look) in enumerate(looks.items()):
            x, y = _MARGIN + index % 2 * (WIDTH // 2 - 8), self._y + index // 2 * (_LINE - 2)
            draw_shape(self._surface, look, (x + 6, y + 6), 5)
            self._surface.blit(lettering(name[:19], 18, SOFT), (x + 18, y))
