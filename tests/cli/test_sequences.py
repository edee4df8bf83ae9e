"""--sequence: the images of a folder as one stack."""

import numpy as np
from csv_tables import numbers_in
from imagej_tiffs import read, run, write


def test_a_sequence_is_one_stack_in_natural_order(imgfilter):
    for time in (10, 2, 1):
        write(imgfilter, f"movie/t{time}_a.tif", np.full((4, 5), time, np.uint16), min=0, max=1)
        write(imgfilter, f"movie/t{time}_b.tif", np.full((2, 4, 5), time, np.uint8), "ZYX")
    run(imgfilter, "convert type=gray8 + save to={name}.tif movie/ --sequence --include *_a.tif")
    assert read(imgfilter, "movie.tif")[:, 0, 0].tolist() == [0, 26, 230]
    table = run(imgfilter, "measure movie --sequence --include *_b.tif")
    assert numbers_in(table, "Frame") == [1, 1, 2, 2, 3, 3]
    assert numbers_in(table, "Mean") == [1, 1, 2, 2, 10, 10]

    words = ["run", "copy", "movie", "--sequence"]
    assert "t1_b.tif: it is 5 x 4 gray8" in imgfilter.refusal(*words, "o.tif", status=2)
    assert "one of the sequence's" in imgfilter.refusal(*words, "movie/t2_a.tif", status=2)


def test_leading_zeros_do_not_change_a_sequences_order(imgfilter):
    numbers = ["0", "001", "02", "3", "09", "010", "11"]
    for number in numbers:
        write(imgfilter, f"movie/t{number}.tif", np.full((4, 5), int(number), np.uint8))
    assert numbers_in(run(imgfilter, "measure movie --sequence"), "Mean") == list(map(int, numbers))


def test_the_current_folder_can_be_a_sequence(imgfilter):
    write(imgfilter, "movie/t1.tif", np.full((4, 5), 7, np.uint8))
    run(imgfilter, "save to=../{name}.tif . --sequence", cwd=imgfilter.folder / "movie")
    assert (read(imgfilter, "movie.tif") == 7).all()


def test_the_volumes_of_a_sequence_have_one_spacing(imgfilter):
    for time in (1, 2):
        write(imgfilter, f"movie/{time}.tif", np.zeros((2, 4, 5), np.uint8), "ZYX", spacing=time)
    line = imgfilter.refusal("run", "measure", "movie", "--sequence", status=2)
    assert "2.tif: its slice spacing is not that of" in line
