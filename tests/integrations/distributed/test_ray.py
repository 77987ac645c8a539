"""A local Ray cluster with two workers."""

import os
import tempfile
import time

import pytest

import refscore
from refscore.distributed import score_ray_dataset
from tests.integrations.distributed.corpus import (
    COUNTED,
    ROWS,
    alone,
    assert_same,
    model_metrics,
    require_models,
    take,
)
from tests.tiny_comet import build

ROW_DICTS = [
    {"prediction": prediction, "references": references, "source": source}
    for prediction, references, source in zip(*take(range(ROWS)), strict=True)
]


@pytest.fixture(scope="module")
def ray():
    """Start a cluster that talks to nothing beyond loopback."""
    # Ray's socket paths must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # On Linux too, this means loopback only.
        patch.setenv("OMP_NUM_THREADS", "1")
        # Without this file Ray asks the clouds' metadata addresses where it runs, even with usage stats off.
        patch.setenv("HOME", home)
        with open(os.path.join(home, "ray_bootstrap_config.yaml"), "w") as file:
            file.write("{}")
        module = pytest.importorskip("ray")
        pytest.importorskip("ray.data")
        patch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)  # If it was imported earlier.
        module.init(
            "local", num_cpus=2, include_dashboard=False, object_store_memory=100 << 20, _temp_dir=home
        )
        try:
            yield module
        finally:
            module.shutdown()


def test_the_scores_and_their_order_are_those_of_one_process(ray, tmp_path):
    def slow_first_block(table):
        (tmp_path / table["source"][0].as_py()).touch(exist_ok=False)  # Fails if a block is executed twice.
        time.sleep(0.5 * (table["source"][0].as_py() == "Satz Nummer 0."))
        return table

    dataset = ray.data.from_items(ROW_DICTS, override_num_blocks=4)
    dataset = dataset.map_batches(slow_first_block, batch_format="pyarrow", batch_size=None)
    assert_same(score_ray_dataset(COUNTED, dataset, details=True), alone(COUNTED))
    assert not dataset.context.execution_options.preserve_order


def test_each_of_two_workers_loads_spice_and_comet_once(ray, tmp_path):
    require_models()
    metrics = model_metrics(build(tmp_path / "comet"))
    log = tmp_path / "loads"

    class WatchedComet(refscore.CometScorer):
        def _model(self):
            if self._loaded is None:
                with log.open("a") as file:
                    print(os.getpid(), file=file)
            return super()._model()

    scorers = [refscore.SpiceScorer(**metrics["spice"]), WatchedComet(**metrics["comet"])]
    report = score_ray_dataset(scorers, ray.data.from_items(ROW_DICTS, override_num_blocks=8), details=True)
    assert_same(report, alone(metrics))
    loads = log.read_text().split()
    assert len(loads) == len(set(loads)) == 2


def test_named_columns_empty_blocks_and_more_workers_than_fit(ray):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(ROW_DICTS).rename(columns={"prediction": "output", "references": "gold"})
    dataset = ray.data.from_pandas([frame[:0], frame, frame[:0]])
    report = score_ray_dataset(
        "bleu", dataset, prediction_column="output", reference_column="gold", workers=3
    )
    assert_same(report, alone("bleu", details=False))


def test_mistakes_are_named(ray):
    rows = [*ROW_DICTS[:20], {**ROW_DICTS[20], "prediction": None}, *ROW_DICTS[21:]]
    dataset = ray.data.from_items(rows, override_num_blocks=3)
    with pytest.raises(TypeError, match=r"^predictions\[20\] must be a string"):
        score_ray_dataset("cider_d", dataset)
    with pytest.raises(ValueError, match="Did you mean 'references'"):
        score_ray_dataset("bleu", dataset, reference_column="reference")
    with pytest.raises(ValueError, match="no rows"):
        score_ray_dataset("cider_d", dataset.limit(0))
    with pytest.raises(ValueError, match="no room"):
        score_ray_dataset("bleu", dataset, gpus_per_worker=64)
    with pytest.raises(TypeError, match=r"must be a ray\.data\.Dataset"):
        score_ray_dataset("bleu", rows)
