"""What PyInstaller needs to freeze a game. It finds this folder by an entry point."""

from pathlib import Path


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]
