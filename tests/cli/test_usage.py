"""Each kind of wrong usage gets one line that says what to do, and changes no file."""

import os

import numpy as np
import pytest
import tifffile
from pictures import save_noise

INPUTS = ["in.png", "rgb.png", "scan", "small.png", "stack.tif", "zeros.tif"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("usage")
    save_noise(made / "in.png")
    save_noise(made / "rgb.png", (20, 30, 3))
    save_noise(made / "scan")
    save_noise(made / "small.png", (2, 3))
    tifffile.imwrite(made / "zeros.tif", np.zeros((20, 30), np.uint8))
    tifffile.imwrite(made / "stack.tif", np.zeros((2, 20, 30), np.uint8), imagej=True)
    return made


WRONG_USAGE = {
    "": "name a command",
    "rnu": "there is no command 'rnu'; did you mean 'run'?",
    "invert no.png o.png": "a filter is run by 'imgfilter run FILTER IN OUT'",
    "run": "name a filter",
    "run invret no.png o.png": "there is no filter 'invret'; did you mean 'invert'?",
    "run invert no.png": "name an output; usage: imgfilter run CHAIN IN [OUT]",
    "bench invert": "name an input; usage: imgfilter bench CHAIN IN",
    "bench invert no.png o.png": "'o.png' is a file too many; usage: imgfilter bench",
    "run invert a.png b.png c.png": "'c.png' is a file too many ('batch' filters many)",
    "run merge-channels a.png b.png c.tif": "a second image is a parameter",
    "run particles min-size=20um2 no.png": "give the number alone, converted to the unit",
    "run channel index=3e9 no.png o.png": "a whole number from 1; that is too large",
    "run measure extra=area no.png": "Area, Mean, Min and Max are always given",
    "run formula no.png o.png": "for example, 'value=(a",
    "run gaussian sigma = 2 no.png o.png": "write the parameter as sigma=VALUE",
    "run gaussian+invert no.png o.png": "each filter, parameter and + is a word of its own",
    "run gaussian sigma=2+invert no.png o.png": "a + between steps needs a space on each side",
    "run no.png invert o.png": "a filter comes before the files",
    "run nothing no.png o.png": "'imgfilter list' shows those there are",
    "run " + "copy + " * 256 + "copy no.png o.png": "a chain has at most 256 steps",
    "help bacth": "there is no filter or command 'bacth'; did you mean 'batch'?",
    "help run batch": "name one filter or command",
    "info": "name a file",
    "new": "give one name",
    "doctor invret": "did you mean 'invert'?",
    "check " + "copy " * 4097: "at most 4096 filters",
    "batch invert -o out": "name files or folders, or give --files-from",
    "batch invert in.png -o -": "cannot be standard output",
    "run invert gamma no.png o.png": "put a lone + before 'gamma'",
    "run invert no.png o.png +": "a filter must follow '+'",
    "run invert + gamma=1 no.png o.png": "a filter's name must come before 'gamma=1'",
    "run copy k=1 no.png o.png": "copy: there is no parameter 'k'; it takes none",
    "run measure palette=indices no.png": "dark=; the option is written --palette",
    "run gamma gama=1 no.png o.png": "did you mean 'gamma'?",
    "run gamma gamma=1 no.png GAMMA=2 o.png": "gamma is given twice",
    "run gamma gamma=9 no.png o.png": "gamma=9: it must be a number from 0.05 to 5",
    "run gamma gamma=nan no.png o.png": "it must be a number",
    "run gamma gamma= no.png o.png": "it must be a number",
    "run gamma gamma=0,5 no.png o.png": "write a decimal point, not a comma",
    "run gamma gamma=1..2 no.png o.png": "a range is for whole numbers, so sweep a list",
    "run threshold method=ostu no.png o.png": "did you mean 'otsu'?",
    "run threshold dark=maybe no.png o.png": "it must be true or false",
    "run channel no.png o.png": "channel: it needs index=",
    "run channel index=1.5 no.png o.png": "it must be a whole number",
    "run calculate op=add with= no.png o.png": "with= needs an image file, @input, or a kept @NAME",
    "run channel index=3..1 no.png o.png": "a sweep goes upward",
    "run channel index=1..2 + channel index=1..2 no.png o.png": "only one parameter can be swept",
    "run channel index=1..2 no.png - --format png": "cannot go to standard output",
    "run invert no.png o.gif": "o.gif: cannot tell the format",
    "run invert no.png o.csv": "no step makes a table",
    "run measure no.png o --format png --table o": "two outputs would go to the same place",
    "run measure no.png o --format png --table ./o": "two outputs would go to the same place",
    "run measure no.png --table o --report ./o": "two outputs would go to the same place",
    "run measure no.png o.csv --table t.csv": "o.csv already gets the table",
    "run measure scan o.png --table ./scan": "./scan: the table would replace an input",
    "run invert in.png o.png --roi scan --report scan": "the report would replace an",
    "run particles redirect=scan in.png o.png --table scan": "the table would replace an",
    "run measure in.png --table t.xlsx": "--table t.xlsx: a table is always CSV",
    "run measure in.png --table t.TSV": "end its name in .csv",
    "run measure in.png --table t.png": "end its name in .csv",
    "batch measure in.png --table t.csv.gz": "end its name in .csv",
    "run measure in.png --report r.csv": "--report r.csv: a report is always lines of JSON",
    "run invert in.png {name}-negative.png": "only a save step makes an output's name",
    "batch measure in.png --table {name}.csv": "{name}.csv: only a save step",
    "batch invert in.png -o {dir}/out": "{dir}/out: only a save step",
    "run invert no.png -": "standard output needs --format",
    "run measure no.png o.png --table a --table b": "--table b: it is already a; a command takes",
    "run invert --roi 0,0,1,1 + invert --roi 1,1,1,1": "it is already 0,0,1,1",
    "run invert no.png o.png --report -v": "--report needs a value: FILE",
    "run invert no.png o.png --roi -1,0,2,2": "with X and Y from 0",
    "run invert no.png o.png -v -q": "-v and -q cannot go together",
    "run gamma --gamma 2 no.png o.png": "a filter's parameters are written name=value",
    "batch invert no.png -ro out": "write each short option as a word of its own",
    "run invert no.png o.png --device cuda:x": "it must be auto, cpu, cuda or cuda:N",
    "run invert no.png o.png --module sass": "it must be cubin, ptx or source",
    "run invert no.png o.png --format gif": "it must be png, jpeg, tiff, csv or zip",
    "run invert no.png o.png --compression lzw": "it must be fast, small or none",
    "run invert no.png o.png --gpu-memory 0x10": "a size such as 512M or 2G",
    "run invert no.png o.png --plugin-path in.png": "--plugin-path in.png: Not a directory",
    "batch invert no.png -o out --shard 2/2": "it must be I/N, with I from 0 to N - 1",
    "batch invert no.png -o out --timeout 0": "it must be a number of seconds above 0",
    "run invert no.png o.png --devic cpu": "did you mean '--device'?",
    "run invert no.png o.png --device gpu": "cuda is the GPU",
    "run invert no.png o.png --gpu": "write --device cuda for the GPU",
    "run invert no.png -o o.png": "name the output after the input",
    "run Gaussian Blur sigma=2 in.png o.png": "no filter 'Gaussian Blur'; did you mean 'gaussian'?",
    "run threshold + Analyze Particles in.png o.csv": "did you mean 'particles'?",
    "run 8-bit in.png o.png": "did you mean 'convert type=gray8'?",
    "run max-projection in.png o.png": "did you mean 'z-project'?",
    "run nuclei.chain in.png": "write --chain nuclei.chain",
    "run formula value=a + b b=in.png in.png o.tif": "needs quotes, as in value='a + b'",
    "run formula value=a / b b=in.png in.png o.tif": "needs quotes, as in value='a / b'",
    "run gaussian-3d sigma=2,2,1 in.png o.tif": "a list is a sweep",
    "run select roi=circle:5,5,3 + measure in.png": "the shapes are a rectangle X,Y,W,H, oval:",
    "run invert no.png o.png --device": "--device needs a value",
    "run invert no.png o.png --device cpu --module ptx": "cannot go with --device cpu",
    "run invert no.png o.png --threads 0": "--threads 0: it must be a whole number from 1",
    "run invert no.png o.png --gpu-memory lots": "a size such as 512M or 2G",
    "run invert no.png o.png --resume": "run does not take --resume",
    "run invert no.png o.png --strip=yes": "--strip takes no value",
    "run invert no.png o.png --plugin-path nowhere": "--plugin-path nowhere: No such file",
    "run invert -dash.png o.png": "put -- before a file whose name starts with -",
    "run invert no.png o.png --roi 1,2,3": "a rectangle is X,Y,W,H",
    "run invert in.png o.png --roi 10,0,21,5": "leaves the image, which is 30 x 20",
    "run invert in.png o.png --roi rgb.png": "rgb.png: a selection must be one gray image",
    "run invert in.png o.png --roi small.png": "but the selection small.png is 3 x 2",
    "run invert in.png o.png --roi zeros.tif": "zeros.tif: the selection is empty",
    "run calculate op=add with=small.png in.png o.png": "small.png is 3 x 2, but the image at",
    "run calculate op=add with=stack.tif in.png o.png": "stack.tif has 2 slices, but the image",
    "run resize width=99 in.png o.png --max-pixels 600": "more pixels than --max-pixels allows",
    "run erode rgb.png o.png": "it takes a mask, not rgb8; add 'convert type=gray8 + threshold'",
    "run erode in.png o.png": "it takes a mask of 0 and 255, and this image holds",
    "run threshold rgb.png o.png": "rgb.png: threshold: it takes gray8, gray16, gray32, not rgb8; "
    "add 'convert type=gray8' before it",
}


@pytest.mark.parametrize("words", WRONG_USAGE, ids=lambda words: words[:80])
def test_wrong_usage(imgfilter, folder, words):
    assert WRONG_USAGE[words] in imgfilter.refusal(*words.split(), status=2, cwd=folder)
    assert sorted(os.listdir(folder)) == INPUTS


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        ("use image=input in.png", "write @input"),
        ("keep as=nuclei + regions labels=nuclei in.png", "write @nuclei"),
        ("colocalize with=2 in.png", "for a channel of the input, write @input:2"),
        ("use image={path/_dapi/_gfp} in.png", "leave it out with --include"),
        ("invert .", "'batch' filters each image in it, and --sequence"),
    ],
)
def test_what_cannot_be_read_has_a_cure(imgfilter, folder, words, cure):
    assert cure in imgfilter.refusal("run", *words.split(), "o.png", status=3, cwd=folder)


@pytest.mark.parametrize(
    ("variable", "value"), [("IMGFILTER_DEVICE", "gpu"), ("IMGFILTER_WORKERS", "0")]
)
def test_a_wrong_variable_is_named(imgfilter, folder, variable, value):
    words = ("batch", "invert", folder / "in.png", "-o", "out")
    line = imgfilter.refusal(*words, status=2, env={variable: value})
    assert line.startswith(f"imgfilter: {variable}={value}: it must be ")
