import os
import signal
import time
import warnings
from functools import partial

import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression

from skbiomarker._parallel import run_tasks
from skbiomarker.datasets import make_screening_data
from skbiomarker.model_selection import power_curve, validate_signature
from skbiomarker.stats import t_test

SETTINGS = {"n_features": 100, "n_markers": 10, "prevalence": 1, "random_state": 0}
STUDY = make_screening_data(20, **SETTINGS)


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    config = pytest.importorskip("dask").config
    # Workers, and those that replace them, start with the imports already done.
    with config.set({"distributed.worker.multiprocessing-method": "forkserver"}):
        distributed.utils.get_mp_context().set_forkserver_preload(
            ["distributed", "skbiomarker.model_selection", "sklearn.linear_model"]
        )
        with distributed.Client(  # starts a LocalCluster
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as client:
            yield client


def logged_t_test(log, event, X, y):
    """Note which process runs each fit, and call `event` once, after four of them."""
    with log.open("a") as file:
        print(os.getpid(), file=file)
    if len(processes(log)) > 4:
        try:
            log.with_suffix(".done").touch(exist_ok=False)
        except FileExistsError:
            pass
        else:
            event()
    return t_test(X, y)


def processes(log):
    return [int(pid) for pid in log.read_text().split()]


def plan(score, n_repeats=10, **options):
    selector = SelectKBest(score)
    return power_curve(selector, [10, 20], n_repeats=n_repeats, **SETTINGS, **options)


def validate(score, n_repeats=4, **options):
    return validate_signature(
        SelectKBest(score),
        LogisticRegression(),
        STUDY.data,
        STUDY.target,
        n_repeats=n_repeats,
        random_state=0,
        **options,
    ).per_repeat


@pytest.mark.parametrize("run", [plan, validate])
def test_a_cluster_gives_the_serial_numbers_even_if_a_worker_dies(
    cluster, run, tmp_path
):
    serial, log = run(t_test), tmp_path / "fits"
    cluster.wait_for_workers(2)
    with parallel_config(backend="dask"):
        intact = run(t_test)
        broken = run(partial(logged_t_test, log, partial(os._exit, 1)))
    pd.testing.assert_frame_equal(intact, serial, check_exact=True)
    pd.testing.assert_frame_equal(broken, serial, check_exact=True)
    assert os.getpid() not in processes(log)
    assert len(processes(log)) > 20  # the lost fits were run again


@pytest.mark.parametrize("run", [plan, validate])
@pytest.mark.parametrize("backend", ["sequential", "threading", "dask"])
def test_ctrl_c_ends_a_long_run(backend, run, tmp_path, request):
    if backend == "dask":
        request.getfixturevalue("cluster").wait_for_workers(2)
    log, ctrl_c = tmp_path / "fits", partial(os.kill, os.getpid(), signal.SIGINT)
    # A test run that a shell started in the background ignores the signal.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(partial(signal.signal, signal.SIGINT, previous))
    with parallel_config(backend=backend), pytest.raises(KeyboardInterrupt):
        run(partial(logged_t_test, log, ctrl_c), n_repeats=200, n_jobs=2)
    n_fits = 0
    while n_fits < (n_fits := len(processes(log))):
        time.sleep(0.1)
    assert n_fits < 200


def test_threads_leave_the_warning_filters_alone():
    def work(pause):
        time.sleep(pause)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            time.sleep(0.04)
        return pause

    before = list(warnings.filters)
    with parallel_config(backend="threading"):
        assert run_tasks(work, [0, 0.02], n_jobs=2, description="") == [0, 0.02]
    assert warnings.filters == before
