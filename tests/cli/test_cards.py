"""The whole program on a mock of the CUDA Runtime, which copies memory but runs no kernel."""

import numpy as np
import pytest
import tifffile

PIXELS = np.random.default_rng(0).integers(0, 256, (40, 50), dtype=np.uint8)
NAMES = [f"{number}.tif" for number in range(6)]


@pytest.fixture
def on_cards(imgfilter, tmp_path):
    """Runs the program on the cards that tests/host/mock_machine.c makes of some words."""
    imgfilter.path = imgfilter.build / "tests" / "host" / "imgfilter_on_mock"
    if not imgfilter.path.exists():
        pytest.skip("this build has no CUDA")
    (tmp_path / "in").mkdir()
    for name in NAMES:
        tifffile.imwrite(tmp_path / "in" / name, PIXELS)

    def run(cards, command, **options):
        env = {"MOCK_CARDS": cards, "IMGFILTER_PLUGIN_PATH": str(imgfilter.build / "plugins")}
        return imgfilter(*command.split(), env=env, **options).stderr

    return run


@pytest.fixture
def large(tmp_path):
    """A stack, and a chain with enough work on it for `auto` to want a GPU."""
    stack = np.tile(PIXELS, (4, 50, 40))
    (tmp_path / "large").mkdir()
    tifffile.imwrite(tmp_path / "large" / "stack.tif", stack, photometric="minisblack")
    return stack, " + ".join(["invert"] * 81) + " --threads 1"


def test_a_busy_card_is_passed_over_unless_it_is_named(on_cards, tmp_path):
    assert "cuda:1 started" in on_cards("busy free", "run copy in/0.tif o.tif --device cuda -v")
    assert (tifffile.imread(tmp_path / "o.tif") == PIXELS).all()
    refusal = on_cards("busy free", "run copy in/0.tif o.tif --device cuda:0", status=6)
    assert "another process has the GPU to itself" in refusal


@pytest.mark.parametrize("cards", ["busy free", "free busy busy"])
def test_a_batch_goes_on_with_the_cards_that_are_free(on_cards, tmp_path, cards):
    on_cards(cards, "batch copy in -o out --device cuda")
    for name in NAMES:
        assert (tifffile.imread(tmp_path / "out" / name) == PIXELS).all()


def test_a_batch_fails_if_every_card_is_busy(on_cards):
    refusal = on_cards("busy busy", "batch copy in -o out --device cuda", status=6)
    assert "another process has the GPU to itself" in refusal


def test_a_batch_keeps_to_the_free_memory_of_its_card(on_cards):
    assert "in flight may take 96 MiB" in on_cards("free", "batch copy in -o out --device cuda -v")


def test_compiling_is_announced_and_does_not_time_out(on_cards, tmp_path):
    said = on_cards("free slow-compiler", "batch invert in -o out --device cuda --timeout 1")
    assert "compiling the kernels of invert.so" in said
    assert sorted(path.name for path in (tmp_path / "out").glob("*.tif")) == NAMES


@pytest.mark.parametrize(
    "command", ["run {} large/stack.tif stack.tif", "batch {} large/stack.tif -o ."]
)
def test_the_cpu_takes_over_from_a_watchdog(on_cards, large, tmp_path, command):
    stack, chain = large
    assert "the CPU takes over" in on_cards("display", command.format(chain))
    assert (tifffile.imread(tmp_path / "stack.tif") == 255 - stack).all()


def test_a_timeout_is_the_devices_failure_where_the_cpu_cannot_take_over(on_cards, large, tmp_path):
    assert "watchdog" in on_cards("display", "run invert in/0.tif o.tif --device cuda", status=6)
    with (tmp_path / "large" / "stack.tif").open("rb") as piped:
        assert "watchdog" in on_cards("display", f"run {large[1]} - o.tif", stdin=piped, status=6)
    assert not (tmp_path / "o.tif").exists()


def test_the_cpu_finishes_a_volume_that_does_not_fit_the_card(on_cards, tmp_path):
    mask = np.zeros((40, 500, 500), np.uint8)
    mask[10:20, 100:120, 100:120] = 255
    tifffile.imwrite(tmp_path / "mask.tif", mask, imagej=True, metadata={"axes": "ZYX"})
    command = "run watershed-3d mask.tif labels.tif --threads 1 --gpu-memory 8M"
    assert "watershed-3d runs on the CPU: it needs" in on_cards("free", command)
    assert np.array_equal(tifffile.imread(tmp_path / "labels.tif"), mask // 255)
    assert "GPU memory" in on_cards("free", f"{command} --device cuda", status=6)
