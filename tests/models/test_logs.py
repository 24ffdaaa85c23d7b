import numpy as np
import pyarrow
import pyarrow.csv
import pyarrow.parquet
import pytest

from outwit import models
from outwit.common import OutwitError
from outwit.models.dataset import encode_dataset

CLEAN = """episode,time,distance,seen,event_capture
a,0,12.5,0,0
a,0.5,1234.25,1,0
a,1,0.125,1,1
b,10,7,0,0
b,10.5,8.5,0,0
"""
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def read(tmp_path, text, encoding="utf-8", **options):
    (tmp_path / "log.csv").write_bytes(text.encode(encoding))
    return models.read_log(tmp_path / "log.csv", **options)


def test_a_clean_log_gives_its_games(tmp_path):
    dataset = read(tmp_path, CLEAN)
    assert (dataset.features, dataset.events, dataset.interval) == (("distance", "seen"), ("capture",), 0.5)
    assert dataset.samples[:, 0].tolist() == [12.5, 1234.25, 0.125, 7, 8.5]
    assert [(each.events.sum(), each.ended) for each in dataset.episodes] == [(1, True), (0, False)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (GERMAN, "utf-8"),
        (GERMAN.replace("1234", "1.234"), "utf-8"),
        (GERMAN.replace("1234", "1\xa0234"), "cp1252"),
        (CLEAN.replace("1234.25", '"1,234.25"'), "utf-8"),
        ("\n".join(",".join(f'"{cell}"' for cell in row.split(";")) for row in GERMAN.split()), "utf-8"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace("\na,", "\ngame a,").replace("game a", "game\xa0a", 1), "utf-8"),
        (CLEAN.replace("\n", "\r\n").upper(), "utf-8-sig"),
        ("sep=;\nPlaytest log, März;;;;\n\n" + GERMAN.replace("\nb", "\n;;;;\n\nb"), "cp1252"),
        ("Run 1, map 2, easy\n" * 9 + GERMAN, "utf-8"),
        ("sep=|\n" + GERMAN.replace(";", "|"), "utf-8-sig"),
        (CLEAN.replace(",", " , ").replace("\n", ",\n"), "utf-8"),
        (CLEAN.replace("\nb,10,", f"\n{CLEAN.split()[0]}\nb,10,"), "utf-8"),
        (CLEAN.replace("0.125,1,1", "1.25e-1,TRUE,true"), "utf-8"),
        ("\n".join(CLEAN.split()[row] for row in (0, 3, 4, 1, 5, 2)), "utf-8"),
        ("\n".join(f"{index or ''},{row}" for index, row in enumerate(CLEAN.split())), "utf-8"),
    ],
)
def test_a_log_as_people_save_it_reads_like_the_clean_one(text, encoding, tmp_path):
    assert encode_dataset(read(tmp_path, text, encoding)) == encode_dataset(read(tmp_path, CLEAN))


@pytest.mark.parametrize("separator", ";\t|")
def test_commas_in_names_and_numbers_are_not_taken_for_the_separator(separator, tmp_path):
    text = "episode;time;höhe (x,y,z), m;event_a\n1;0,0;1,5;0\n1;0,5;2,5;1\n".replace(";", separator)
    dataset = read(tmp_path, text, "cp1252")
    assert (dataset.features, dataset.samples.tolist()) == (("höhe (x,y,z), m",), [[1.5], [2.5]])


def test_a_dataset_prints_as_a_summary(tmp_path):
    dataset = read(tmp_path, CLEAN)
    assert str(dataset) == "Dataset(2 games, 5 samples 0.5 s apart; features: distance, seen; events: capture)"
    assert str(dataset.episodes) == "(Episode(3 samples, ended), Episode(2 samples, cut off))"


def test_parquet_reads_like_csv_and_names_a_gap(tmp_path):
    clean = read(tmp_path, CLEAN.upper())
    table = pyarrow.csv.read_csv(tmp_path / "log.csv")
    pyarrow.parquet.write_table(table, path := tmp_path / "log.parquet")
    assert encode_dataset(models.read_log(path)) == encode_dataset(clean)
    pyarrow.parquet.write_table(table.append_column("health", [[1, 2, None, 4, 5]]), path)
    with pytest.raises(OutwitError, match='row 3, column "health" is empty'):
        models.read_log(path)
    path.write_bytes(path.read_bytes()[:99])
    with pytest.raises(OutwitError, match="cut short"):
        models.read_log(path)


def test_uneven_rows_are_resampled_and_no_event_is_lost(tmp_path):
    text = "Match,T,x,hit,note,ended\n1,0,1,0,a,\n1,0.2,2,1,b,no\n1,1.04,3,2,c,no\n1,2.9,4,0,d,yes\n"
    dataset = read(tmp_path, text, events="Hit", features=["x"], interval=1, episode="match", time="t")
    (episode,) = dataset.episodes
    assert (np.c_[episode.features, episode.events].tolist(), episode.ended) == ([[1, 1], [3, 2], [3, 0], [4, 0]], True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + CLEAN.replace(",7,", ",,"), 'row 7, column "distance" is empty'),
        (CLEAN.replace(",7,", ",NaN,"), 'row 5, column "distance" is "NaN"'),
        (CLEAN.replace(",7,", ",far,"), 'row 5, column "distance" is "far"'),
        (CLEAN.replace(",7,", ',"7,5",'), 'row 5, column "distance" is "7,5"'),
        (CLEAN.replace("b,10,", ",10,"), 'row 5, column "episode" is empty'),
        (CLEAN[:-5], 'row 6, column "seen" is empty'),
        (CLEAN.replace(".", ","), "row 2 has more cells"),
        ('episode,time,x,event_a\n1,0,"1,250",0\n1,1,3,1\n', "thousands or a fraction"),
        (CLEAN.replace("seen", "Distance"), 'two columns called "distance"'),
        (CLEAN.replace("time", "clock"), "no header with the columns episode, time"),
        ("episode\na\nb\n", "no header with the columns episode, time"),
        (CLEAN.replace("event_", ""), "--events"),
        (CLEAN.replace("10.5", "1e12"), "jumps from 10 to 1e\\+12 at row 6"),
        (CLEAN.split()[0], "no rows"),
        (CLEAN + CLEAN, '"a" starts at row 2 and again at row 8'),
        ("episode;time;x;event_a\n1;0;950;0\n1;1;1.250;1\n", "thousands or a fraction"),
    ],
)
def test_a_fault_is_named_with_its_place(text, message, tmp_path):
    with pytest.raises(OutwitError, match=message):
        read(tmp_path, text)


def test_a_column_of_remarks_is_left_out_with_a_warning(tmp_path):
    text = "\n".join(f"{row},{note}" for row, note in zip(CLEAN.split(), ["notes", "", "lag", "", "", ""], strict=True))
    with pytest.warns(UserWarning, match="left out: notes"):
        assert read(tmp_path, text).features == ("distance", "seen")


HEADER = "episode,time,distance,event_capture,note\n"


def game(times, name=1, start=0):
    return "".join(f"{name},{time:g},{start + index},0,ok\n" for index, time in enumerate(times))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + '1,0,5,0,ok\n1,1,4,0,"oops\n1,2,1,1,ok\n', "row 3 opens a quote"),
        (HEADER + '1,0,5,0,"a\n1,1,4,0,b"\n1,2,1,1,ok\n', "row 2 opens a quote"),
        ('note,episode,time,x,event_a\n"a,g,0,5,0\n"b,g,1,4,0\nc,g,2,3,1\n', "row 2 opens a quote"),
        (HEADER + '1,0,5,0,"a\n' + game(range(1, 12_000)), "from row 2 on"),
        (game([0]) + HEADER + game([1, 2]), "row 1 has numbers above the header"),
        (HEADER + game([0, 0, 1, 1]), "rows 2 and 3 .* --episode episode,enemy"),
        (HEADER + game([0.016, 0.316, 0.616]) + game([0.017, 0.317, 0.617]), "again at row 5"),
        (HEADER + game(range(50)) + game(np.arange(50) + 0.5), "again at row 52"),
        (HEADER + game(range(50)) + game([7.1, 8.1, 9.1]), "again at row 52"),
        (HEADER + game(range(9, 0, -1)) + game(np.arange(9, 0, -1) + 0.1), "starts at row 2 and again"),
        ("episode,time,x,event_a,ended\n1,0,1,0,0\n1,1,2,1,1\n1,2,3,0,0\n", "ended at row 3, and goes on at row 4"),
        ("episode,time,x,event_a\n1,0,12 m,0\n1,1,9.5 m,1\n", 'row 2, column "x" is "12 m"'),
        ("episode,time,x,event_a\n1,0,3,0\n1,1,1_2,1\n", 'row 3, column "x" is "1_2"'),
        ("episode,time,x,event_a\n1,0,-inf,0\n1,1,nan,1\n", 'row 2, column "x" is "-inf"'),
    ],
    ids=lambda each: each[-30:],
)
@pytest.mark.filterwarnings("ignore:.*left out")
def test_a_log_that_would_lose_or_mix_rows_is_refused(text, message, tmp_path):
    with pytest.raises(OutwitError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (game([0, 1, 2, 60, 61, 62]), "57 samples only repeat .* row 5"),
        (game([0, 0.001, 0.3, 0.301, 0.6, 0.601, 0.9]), "3 rows come too soon .* row 3"),
        (game([0, 1]) + "1,2,5,1,ok\n" * 2, "row 5 repeats row 4"),
    ],
)
def test_made_up_samples_and_rows_left_out_are_warned_of(text, message, tmp_path):
    with pytest.warns(UserWarning, match=message):
        read(tmp_path, HEADER + text, features="distance")


def test_a_remark_over_two_lines_and_events_in_rows_of_their_own_lose_nothing(tmp_path):
    text = HEADER + game(range(6)).replace("ok", '"lag, then 2 deaths,\nsee ""clip"""', 1) + "1,0,9,1,\n1,2.2,9,1,\n"
    (episode,) = read(tmp_path, text, features="distance").episodes
    assert np.c_[episode.features, episode.events].T.tolist() == [[0, 1, 2, 3, 4, 5], [1, 0, 1, 0, 0, 0]]


def test_each_character_of_a_game_is_an_episode(tmp_path):
    text = "episode,time,enemy,x,event_a\n1,0,1,50,0\n1,0,2,5,0\n1,1,1,40,0\n1,1,2,3,1\n"
    episodes = read(tmp_path, text, episode=("episode", "enemy")).episodes
    assert [(each.features.tolist(), each.ended) for each in episodes] == [([[50], [40]], False), ([[5], [3]], True)]


@pytest.mark.parametrize("seed", range(40))
def test_one_game_reads_the_same_however_it_is_shuffled_or_sorted(seed, tmp_path):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(3, 12 if seed % 2 else 200))
    rows = game(np.arange(count) + rng.uniform(0, 0.1, count)).splitlines(keepends=True)
    for key in (rng.random(count), -np.arange(count), rng.integers(2, size=count), rng.integers(3, size=count)):
        text = HEADER + "".join(rows[index] for index in np.argsort(key, kind="stable"))
        assert read(tmp_path, text, features="distance", interval=1).samples[:, 0].tolist() == list(range(count))


@pytest.mark.parametrize(
    "cells",
    [("idle", "infantry"), ("idle", "2nd try"), ("1st", "2nd"), ("2026-01-02 10:00", "2026-01-03 10:00"), ("", "")],
)
def test_a_column_without_a_number_is_left_out(cells, tmp_path):
    with pytest.warns(UserWarning, match="left out: note"):
        assert read(tmp_path, HEADER + "1,0,5,0,{}\n1,1,4,1,{}\n".format(*cells)).features == ("distance",)
