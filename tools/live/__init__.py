"""The inspector on a running game. Only `server.py` runs outside the game's thread; `page/` is the browser's side."""
