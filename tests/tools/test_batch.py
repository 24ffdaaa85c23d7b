import asyncio
import json
import multiprocessing
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from outwit import models, tools
from outwit.common import OutwitError
from outwit.models.dataset import encode_dataset
from outwit.tools import workers
from outwit.tools.batch import game_seeds
from outwit.tools.journal import Journal

TESTS = Path(__file__).parents[1]
FRAGILE, GAMES = "toy_scenes:Fragile", 30
SEEDS = game_seeds(0, GAMES)


@pytest.fixture(scope="module")
def expected():
    return tools.simulate("toy_scenes:Dial", GAMES).games


def played(folder):
    return [int(seed) for seed in (folder / "played").read_text().split()]


def stop_at(limit):
    def progress(share):
        if share >= limit:
            raise KeyboardInterrupt

    return progress


def test_our_own_pool_restarts_when_a_worker_dies(expected, tmp_path):
    run = tools.simulate(FRAGILE, GAMES, settings={"folder": tmp_path, "fatal": SEEDS[12]}, jobs=2)
    assert ((tmp_path / "died").exists(), run.games) == (True, expected)


def test_a_game_that_always_kills_its_worker_is_named(tmp_path):
    with pytest.raises(OutwitError, match=f"died 3 times.*{SEEDS[1]}"):
        tools.simulate(FRAGILE, 2, settings={"folder": tmp_path, "fatal": SEEDS[1], "always": True}, jobs=2)


def test_a_supplied_executor_raises_its_error_and_keeps_the_finished_games(expected, tmp_path):
    settings, keep = {"folder": tmp_path, "fatal": SEEDS[12]}, tmp_path / "kept.sqlite"
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool, pytest.raises(BrokenExecutor) as caught:
        tools.simulate(FRAGILE, GAMES, settings=settings, jobs=pool, keep=keep)
    assert caught.value.finished == expected[:12]
    assert tools.simulate(FRAGILE, GAMES, settings=settings, keep=keep).games == expected
    assert played(tmp_path) == [*SEEDS[:12], SEEDS[0], *SEEDS[12:]]


def test_dask_gives_the_same_games_though_a_worker_dies(expected, tmp_path):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "processes": True, "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, scheduler_port=0, **options) as local:
        with workers.cluster(local.scheduler_address) as executor:
            run = tools.simulate(FRAGILE, GAMES, settings={"folder": tmp_path, "fatal": SEEDS[12]}, jobs=executor)
            recorded = tools.record("hide-and-seek", 4, jobs=executor)
        command = "simulate", "hide-and-seek", "--games", "5", "--json", "--cluster", local.scheduler_address
        printed = subprocess.run([sys.executable, "-m", "outwit.tools", *command], cwd=tmp_path, capture_output=True)
    assert ((tmp_path / "died").exists(), run.games) == (True, expected)
    assert np.array_equal(recorded.samples, tools.record("hide-and-seek", 4).samples)
    assert json.loads(printed.stdout)["games"] == tools.simulate("hide-and-seek", 5).games


def test_cancelled_games_stop_the_run_in_one_line_and_the_finished_ones_are_kept(expected, tmp_path):
    class Cancelling(Executor):
        def submit(self, play, seed):
            future = Future()
            if seed == SEEDS[12]:
                future.cancel()
            else:
                future.set_result(play(seed))
            return future

    settings, keep = {"folder": tmp_path}, tmp_path / "kept.sqlite"
    with pytest.raises(OutwitError, match=r"^[^\n]*cancelled[^\n]*$") as caught:
        tools.simulate(FRAGILE, GAMES, settings=settings, jobs=Cancelling(), keep=keep)
    assert caught.value.finished == expected[:12] + expected[13:]
    assert tools.simulate(FRAGILE, GAMES, settings=settings, keep=keep).games == expected
    assert played(tmp_path)[GAMES - 1 :] == [SEEDS[0], SEEDS[12]]


@pytest.fixture
def small_cluster():
    import dask.config
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "processes": True, "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=1, threads_per_worker=1, scheduler_port=0, **options) as local:
        yield local
        # Closing would call a lost scheduler for half a minute.
        with dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
            local.close()


def test_a_lost_scheduler_is_one_line_of_the_command_which_then_goes_on(small_cluster, expected, tmp_path):
    def fetch_for_ever(**_):
        fetching.set()
        return asyncio.Future()

    # Losing it while the last result is being fetched leaves Dask's own future unfinished.
    fetching = threading.Event()
    small_cluster.scheduler.handlers["gather"] = fetch_for_ever
    command = [sys.executable, "-m", "outwit.tools", "simulate", "toy_scenes:Dial", "--games", "2", "--json"]
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}, "text": True}
    on_cluster = [*command, "--cluster", small_cluster.scheduler_address]
    with subprocess.Popen(on_cluster, stderr=subprocess.PIPE, **options) as process:
        while process.poll() is None and not fetching.wait(0.1):
            pass
        small_cluster.sync(small_cluster.scheduler.close)
        (said,) = (line for line in process.stderr if not line.startswith("Playing"))
    assert (process.returncode, "scheduler was lost" in said, "run the same command" in said) == (1, True, True)
    assert json.loads(subprocess.run(command, capture_output=True, **options).stdout)["games"] == expected[:2]


def test_a_dask_client_that_has_closed_is_named(small_cluster, expected):
    with small_cluster.get_client() as client:
        executor = client.get_executor(pure=False)
    with pytest.raises(OutwitError, match="scheduler was lost") as caught:
        tools.simulate("toy_scenes:Dial", GAMES, jobs=executor)
    assert caught.value.finished == expected[:1]


def test_results_print_as_summaries():
    games = [{"score": score, "outcome": "won" if score else "lost"} for score in (0, 2, 2, 4)]
    # The standard error is sqrt(8 / 3) / 2, and t is 3.182.
    run = tools.Simulation(games)
    assert str(run) == "Simulation(4 games: 3 won, 1 lost; score 2 (-0.5981 to 4.598))"
    assert str(tools.Simulation([])) == "Simulation(0 games)"
    many = tools.Simulation([{"score": n, "outcome": f"end {n}"} for n in range(999)], models.Director(3))
    curve = dict.fromkeys(range(99), run.mean())
    fit = models.Fit.of(*[np.arange(99.0)] * 3)
    trained = models.Trained("layer\n" * 99, models.ModelInfo(("a", "b")), {"capture": fit})
    assert str(trained) == "Trained(2 features; R2: capture 1.00)"
    for result in (many, tools.Report({"a": many}, ()), tools.Calibration(Path(), {}, {}, curve, {"a": curve}), fit):
        assert len(str(result)) < 200


def test_only_so_many_games_are_handed_over_at_once():
    class Counting(ThreadPoolExecutor):
        handed = 0

        def submit(self, *arguments):
            self.handed += 1
            return super().submit(*arguments)

    with Counting(1) as pool:
        ahead = []
        tools.simulate("toy_scenes:Dial", 2000, jobs=pool, progress=lambda s: ahead.append(pool.handed - 2000 * s))
    assert 1 < max(ahead) <= 512


@pytest.mark.skipif(os.name == "nt", reason="sends Ctrl-C to a process group")
def test_ctrl_c_loses_no_game_and_the_same_command_goes_on(expected, tmp_path):
    settings = f"folder={tmp_path}", "sleep=0.05"
    command = [sys.executable, "-m", "outwit.tools", "simulate", FRAGILE, "--games", "30", "--json", "--set", *settings]
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}, "text": True}
    with subprocess.Popen(
        [*command, "--jobs", "2"],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    ) as process:
        while process.poll() is None and not ((tmp_path / "played").exists() and len(played(tmp_path)) > 10):
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGINT)
        said = process.stderr.read()
    assert (process.returncode, "run the same command" in said) == (130, True), said
    assert json.loads(subprocess.run(command, capture_output=True, **options).stdout)["games"] == expected
    # The first game is always played again, and each worker may have been just about to hand one in.
    assert len(played(tmp_path)) <= GAMES + 3
    assert list(tmp_path.glob("*.sqlite*")) == []


def test_an_interrupted_recording_goes_on(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        tools.record("hide-and-seek", 6, progress=stop_at(0.5), keep=tmp_path / "kept")
    shares = []
    resumed = tools.record("hide-and-seek", 6, progress=shares.append, keep=tmp_path / "kept")
    assert (shares[0], encode_dataset(resumed)) == (0.5, encode_dataset(tools.record("hide-and-seek", 6)))


def test_an_interrupted_sitting_goes_on_with_its_director(tmp_path):
    settings = {"difficulty": "adaptive", "target": 3}
    with pytest.raises(KeyboardInterrupt):
        tools.simulate("toy_scenes:Dial", 20, 0, settings, progress=stop_at(0.5), keep=tmp_path / "kept")
    resumed = tools.simulate("toy_scenes:Dial", 20, 0, settings, keep=tmp_path / "kept")
    assert resumed == tools.simulate("toy_scenes:Dial", 20, 0, settings)


def test_kept_games_are_not_used_once_a_file_in_the_settings_has_changed(tmp_path):
    settings = {"folder": tmp_path, "rules": tmp_path / "rules.txt"}
    for rules in ("old", "old", "new"):
        settings["rules"].write_text(rules)
        tools.simulate(FRAGILE, 5, settings=settings, keep=tmp_path / "kept")
    assert len(played(tmp_path)) == 5 + 1 + 5


def test_someone_elses_file_is_not_written_to(tmp_path):
    (text := tmp_path / "notes.txt").write_text("Do not lose these notes. " * 20)
    database = sqlite3.connect(tmp_path / "saves.db")
    database.execute("CREATE TABLE saves (slot)")
    database.close()
    for file in (text, tmp_path / "saves.db"):
        before = file.read_bytes()
        with pytest.raises(OutwitError, match="Name another file"):
            tools.simulate("toy_scenes:Dial", 3, keep=file)
        assert file.read_bytes() == before


def test_the_stored_sample_of_format_1_opens(tmp_path):
    (copy := tmp_path / "kept").write_bytes((TESTS / "samples" / "unfinished-1.sqlite").read_bytes())
    assert Journal(copy, "sample").read([7, 8]) == [(7, b'{"score": 1}')]


def test_an_infinite_figure_becomes_null_and_an_infinite_score_is_refused():
    def scene(**result):
        game = SimpleNamespace(done=True, result=lambda: {"score": 1, "duration": 1, "outcome": "over"} | result)
        return SimpleNamespace(make=lambda seed, settings: game)

    run = tools.simulate(scene(first_hit=np.inf), 2)
    assert (run.games[0]["first_hit"], "first_hit" in run.summary) == (None, False)
    with pytest.raises(OutwitError, match="score of the game with seed"):
        tools.simulate(scene(score=np.nan), 2)
