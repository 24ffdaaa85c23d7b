"""Finding and reading the files that a level is made of."""

from pathlib import Path
from typing import Any

from ....common.errors import OutwitError
from ....common.files import parse_json

Json = dict[str, Any]

# In these lists a number's place is its meaning, so a null is damage.
_NUMBERS = {"data", "intGridCsv", "coordinates", "bbox", "px", "__pivot"}


def json_object(text: str, path: Path) -> Json:
    """A JSON file's fields. One that is null counts as left out, which is what exporters mean by it."""
    data = parse_json(text, path)
    if not isinstance(data, dict):
        raise OutwitError(f"{path} is damaged: it holds no JSON object. Open it in its editor and save it again.")
    _drop_nulls(data)
    return data


def _drop_nulls(fields: Json) -> None:
    for key, value in list(fields.items()):
        if value is None:
            del fields[key]
        elif key in ("value", "__value") or (key == "properties" and isinstance(value, dict)):
            continue  # These hold the designer's own values, in which a null stays None.
        elif isinstance(value, dict):
            _drop_nulls(value)
        elif isinstance(value, list) and key not in _NUMBERS:
            fields[key] = [each for each in value if each is not None]
            for each in value:
                if isinstance(each, dict):
                    _drop_nulls(each)


def referenced(reference: str, beside: Path) -> Path:
    """The file that another names, as Windows would find it: with either slash, in any letter case."""
    written = Path(reference.replace("\\", "/"))
    path = beside.parent / written.anchor
    for part in written.parts[bool(written.anchor) :]:
        if not (path / part).exists() and path.is_dir():
            part = next((each.name for each in path.iterdir() if each.name.casefold() == part.casefold()), part)
        path /= part
    return path


def files_in(folder: Path, suffix: str = "") -> list[Path]:
    """The files with a suffix, in any letter case, less the "._" companions that macOS leaves."""
    found = (each for each in folder.glob("*") if each.name.casefold().endswith(suffix))
    return sorted(each for each in found if each.is_file() and not each.name.startswith("._"))
