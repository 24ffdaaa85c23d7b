import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from outwit.common.files import read_text, write_whole

KILLED_WHILE_SAVING = """
import os, sys
from outwit.common.files import write_whole
os.fsync = lambda _: os._exit(1)
write_whole(sys.argv[1], b"lost")
"""


def names(folder):
    return {each.name for each in folder.iterdir()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_short_file_with_one_accented_letter_or_sign_is_read_exactly(encoding, tmp_path):
    for letter in bytes(range(128, 256)).decode("cp1252", errors="ignore"):
        (tmp_path / "file").write_bytes(f'name = "caf{letter}"'.encode(encoding))
        assert read_text(tmp_path / "file", "file") == f'name = "caf{letter}"'


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"\xfe\xff\x00a\x00\xe9", "aé"),
        (b"\xff\xfea\x00\xe9", "a\ufffd"),
        (b"caf\xe9 \x81", "café \ufffd"),
        (b"a\rcaf\xe9\r", "a\rcafé\r"),
        (b"caf\xe9\r\n\x1a", "café\r\n\x1a"),
        (b"1,2\n" * 99_999 + b"caf\xe9", "1,2\n" * 99_999 + "café"),
    ],
    ids=["big-endian", "cut short", "undecodable", "old Mac lines", "end mark", "late accent"],
)
def test_an_odd_byte_spoils_nothing_else(data, text, tmp_path):
    (tmp_path / "file").write_bytes(data)
    assert read_text(tmp_path / "file", "file") == text


def test_the_next_save_removes_the_drafts_of_killed_ones_and_nothing_else(tmp_path):
    path = write_whole(tmp_path / "slot[1].json", b"old")
    others = {
        ".slot1.json.0123abcd.tmp",
        ".slot[1]xjson.0123abcd.tmp",
        ".slot[1].json.notes.tmp",
        ".slot[1].json.0123abcd.tmp.bak",
        ".slot[1].json.bak.0123abcd.tmp",
        "slot[1].json.0123abcd.tmp",
    }
    for name in others:
        (tmp_path / name).touch()
    for _ in range(2):
        subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, path], check=False)
    assert (path.read_bytes(), len(names(tmp_path) - others)) == (b"old", 3)
    write_whole(path, b"new")
    assert (path.read_bytes(), names(tmp_path)) == (b"new", {path.name, *others})


@pytest.mark.skipif(os.name == "nt", reason="an open draft cannot be removed there")
@pytest.mark.parametrize(("overtakers", "last"), [(1, b"slow"), (99, b"quick")])
def test_a_save_that_is_overtaken_writes_again_or_at_last_gives_way(overtakers, last, tmp_path, monkeypatch):
    path, waiting = tmp_path / "save", [b"quick"] * overtakers

    def overtake(_):
        if waiting:
            with monkeypatch.context() as patch:
                patch.setattr(os, "fsync", lambda _: None)
                write_whole(path, waiting.pop())

    monkeypatch.setattr(os, "fsync", overtake)
    write_whole(path, b"slow")
    assert (path.read_bytes(), names(tmp_path)) == (last, {"save"})


@pytest.mark.skipif(os.name == "nt", reason="a file that is being read cannot be replaced there")
def test_saves_of_one_file_at_once_all_succeed_and_leave_it_whole(tmp_path):
    def save(number):
        return write_whole(tmp_path / "save", bytes([number]) * 9999).read_bytes()

    with ThreadPoolExecutor(4) as pool:
        assert {(len(data), len(set(data))) for data in pool.map(save, range(60))} == {(9999, 1)}
    assert names(tmp_path) == {"save"}
