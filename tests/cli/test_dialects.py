"""The TIFFs of instruments and other programs: their planes and their calibration."""

import struct

import numpy as np
import pytest
import tifffile
from planes import hyperstack, planes_of, save_pages

PLANE = hyperstack()[0, 0, 0]
PRINTING = {"resolution": (64, 64), "resolutionunit": "INCH"}


def sizes_of(imgfilter, path):
    info = imgfilter.json("info", path)
    keys = ("dialect", "unit", "pixel_width", "pixel_height", "pixel_depth", "frame_interval")
    return tuple(info[key] for key in keys)


def refusal(imgfilter, path):
    return imgfilter.refusal("run", "copy", path, "out.tif", status=3)


@pytest.mark.parametrize("order", ["zct", "tzc", "czt"])
def test_micro_managers_order(imgfilter, tmp_path, order):
    stored = hyperstack().transpose(*("tzc".index(axis) for axis in reversed(order)), 3, 4)
    description = f"ImageJ=1.51s\nchannels=2\nslices=3\nframes=4\norder={order}\n"
    save_pages(tmp_path / "in.tif", stored, description)
    np.testing.assert_array_equal(planes_of(imgfilter, "in.tif"), hyperstack())


def test_slice_labels_follow_their_planes(imgfilter, tmp_path):
    labels = tifffile.imagej_metadata_tag({"Labels": ["c1z1", "c1z2", "c2z1", "c2z2"]}, "<")
    description = "ImageJ=1.51s\nchannels=2\nslices=2\norder=zct\n"
    save_pages(tmp_path / "in.tif", hyperstack(1, 2, 2), description, extratags=labels)
    imgfilter("run", "copy", "in.tif", "out.tif")
    with tifffile.TiffFile(tmp_path / "out.tif") as tiff:
        assert tiff.imagej_metadata["Labels"] == ["c1z1", "c2z1", "c1z2", "c2z2"]


@pytest.mark.parametrize("pages", [1, 2])
def test_a_whole_file_with_a_larger_stacks_description_is_read(imgfilter, tmp_path, pages):
    stack = hyperstack(1, pages, 1)
    save_pages(tmp_path / "in.tif", stack, "ImageJ=1.52a\nimages=500\nslices=500\n")
    np.testing.assert_array_equal(planes_of(imgfilter, "in.tif", "-q"), stack)
    assert "counts 500 slices" in imgfilter("info", "in.tif").stderr


@pytest.mark.parametrize("imagej", [False, True])
def test_a_stack_with_one_directory_is_read_whole_or_refused(imgfilter, tmp_path, imagej):
    path = tmp_path / "in.tif"
    options = {"photometric": "minisblack", "metadata": {"axes": "TZCYX"}}
    tifffile.imwrite(path, hyperstack(), imagej=imagej, truncate=True, **options)
    np.testing.assert_array_equal(planes_of(imgfilter, path), hyperstack())
    path.write_bytes(path.read_bytes()[: -PLANE.nbytes])
    assert "should have 24" in refusal(imgfilter, path)


def test_a_chain_of_directories_that_runs_in_a_circle_is_refused(imgfilter, tmp_path):
    path = tmp_path / "in.tif"
    save_pages(path, hyperstack(1, 5, 1))
    with tifffile.TiffFile(path) as tiff:
        link, second = tiff.pages.next_page_offset, tiff.pages[1].offset
    content = bytearray(path.read_bytes())
    struct.pack_into("<I", content, link, second)
    path.write_bytes(content)
    assert "a page is lost" in refusal(imgfilter, path)


@pytest.mark.parametrize(
    ("description", "per_cm", "expected"),
    [
        ("ImageJ=1.53t\nunit=cm\n", 2000, ("cm", 0.0005, 0.0005)),
        ("ImageJ=1.53t\nunit=cm\n", 20000, ("µm", 0.5, 0.5)),
        ("", 2000, ("µm", 5, 5)),
        ("ImageJ=1.53t\nunit=um\nyunit=nm\n", 2, ("um", 0.5, 0.0005)),
    ],
)
def test_the_units_of_resolution_tags(imgfilter, tmp_path, description, per_cm, expected):
    resolution = {"resolution": (per_cm, per_cm), "resolutionunit": "CENTIMETER"}
    save_pages(tmp_path / "in.tif", PLANE, description, **resolution)
    assert sizes_of(imgfilter, "in.tif")[1:4] == expected


@pytest.mark.parametrize("axes", ["ZCT", "CTZ", "TQC"])
@pytest.mark.parametrize("photometric", ["minisblack", "rgb"])
def test_tifffiles_axes(imgfilter, tmp_path, axes, photometric):
    """As RGB, the last three planes become the samples of one page."""
    stack = hyperstack(3, 3, 3)
    stored = stack.transpose(*("TZC".index(axis) for axis in axes.replace("Q", "Z")), 3, 4)
    metadata = {"note": {"axes": 'a "}'}, "axes": axes + "YX"}
    options = {"planarconfig": "separate"} if photometric == "rgb" else {}
    tifffile.imwrite(
        tmp_path / "in.tif", stored, photometric=photometric, metadata=metadata, **options
    )
    np.testing.assert_array_equal(planes_of(imgfilter, "in.tif"), stack)


def test_tifffiles_arrays_and_tiles_are_series(imgfilter, tmp_path):
    stack = hyperstack()
    with tifffile.TiffWriter(tmp_path / "in.tif") as tiff:
        tiff.write(stack[:2], photometric="minisblack", metadata={"axes": "RZCYX"})
        tiff.write(stack[2, :, :, :1], photometric="minisblack", metadata={"axes": "ZCYX"})
    assert "3 separate images" in refusal(imgfilter, "in.tif")
    for series, expected in enumerate([stack[0], stack[1], stack[2, :, :, :1]], 1):
        np.testing.assert_array_equal(
            planes_of(imgfilter, "in.tif", "--series", series), [expected]
        )


def test_planes_that_tifffile_saved_one_at_a_time_are_a_stack(imgfilter, tmp_path):
    stack = hyperstack(1, 3, 1)
    for plane in stack[0, :, 0]:
        tifffile.imwrite(tmp_path / "in.tif", plane, append=True)
    np.testing.assert_array_equal(planes_of(imgfilter, "in.tif"), stack)


def test_an_array_whose_pages_are_not_xy_is_refused(imgfilter, tmp_path):
    tifffile.imwrite(tmp_path / "in.tif", np.zeros((6, 7, 5), "u1"), metadata={"axes": "YXC"})
    assert "not XY planes" in refusal(imgfilter, "in.tif")


def save_stk(path, planes, z_step, wavelengths, is_calibrated=True):
    """Writes the planes, then the private tags' data, then the one directory."""
    count, height, width = planes.shape
    content = bytearray(8) + planes.tobytes()

    def add(data):
        content.extend(data)
        return len(content) - len(data)

    records = [(z_step, 2, 2459000, 1500 * i, 0, 0) for i in range(count)]
    settings = [3, is_calibrated, 4, add(struct.pack("<2I", 1, 4))]
    settings += [5, add(struct.pack("<2I", 1, 8)), 6, add(b"\3\0\0\0um\0\0")]
    entries = [(256, 4, 1, width), (257, 4, 1, height), (258, 3, 1, 16), (262, 3, 1, 1)]
    entries += [(273, 4, 1, 8), (278, 4, 1, height), (279, 4, 1, planes[0].nbytes)]
    entries += [
        (33628, 4, 4, add(np.array(settings, "<u4").tobytes())),
        (33629, 5, count, add(np.array(records, "<i4").tobytes())),
        (33630, 5, count, add(np.array([(w, 1) for w in wavelengths], "<u4").tobytes())),
    ]
    table = b"".join(struct.pack("<HHII", *entry) for entry in entries)
    content[:8] = b"II*\0" + struct.pack("<I", add(struct.pack("<H", 10) + table + bytes(4)))
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("z_step", "wavelengths", "shape", "depth_and_interval"),
    [
        (-1, [520] * 6, (1, 6, 1), (0.5, None)),
        (0, [520] * 6, (6, 1, 1), (None, 1.5)),
        (0, [520, 610] * 3, (3, 1, 2), (None, 3)),
    ],
)
def test_metamorph_stk(imgfilter, tmp_path, z_step, wavelengths, shape, depth_and_interval):
    stack = hyperstack(*shape)
    save_stk(tmp_path / "in.stk", stack.reshape(6, 2, 4), z_step, wavelengths)
    np.testing.assert_array_equal(planes_of(imgfilter, "in.stk"), stack)
    assert sizes_of(imgfilter, "in.stk") == (
        "MetaMorph STK",
        "µm",
        0.25,
        0.125,
        *depth_and_interval,
    )


def test_an_uncalibrated_stk_with_one_channel_after_the_other(imgfilter, tmp_path):
    stack = hyperstack(1, 3, 2)
    stored = stack[0].swapaxes(0, 1).reshape(6, 2, 4)
    save_stk(tmp_path / "in.stk", stored, 1, [520] * 3 + [610] * 3, is_calibrated=False)
    np.testing.assert_array_equal(planes_of(imgfilter, "in.stk"), stack)
    assert sizes_of(imgfilter, "in.stk")[1] is None


def save_lsm(path, stacks, depth):
    """`stacks` has the axes position, then TZCYX. A thumbnail follows each page."""
    info = bytearray(464)
    struct.pack_into("<7i", info, 0, 0x0400494C, len(info), 4, 2, depth, 3, stacks.shape[1])
    struct.pack_into("<3d", info, 40, 4.15e-7, 4.15e-7, 2e-6)
    struct.pack_into("<H", info, 88, 6)
    struct.pack_into("<d", info, 112, 0.75)
    struct.pack_into("<i", info, 264, len(stacks))
    options = {"photometric": "rgb", "planarconfig": "separate", "metadata": None}
    with tifffile.TiffWriter(path) as tiff:
        for page in stacks.reshape(-1, *stacks.shape[-3:]):
            tiff.write(page, extratags=[(34412, "B", len(info), bytes(info))], **options)
            tiff.write(np.zeros((3, 1, 2), "u1"), subfiletype=1, **options)


def test_zeiss_lsm(imgfilter, tmp_path):
    stack = hyperstack(4, 2, 3)
    save_lsm(tmp_path / "in.lsm", np.stack([stack + 1000, stack]), depth=2)
    np.testing.assert_array_equal(planes_of(imgfilter, "in.lsm", "--series=2"), stack)
    assert sizes_of(imgfilter, "in.lsm") == ("Zeiss LSM", "µm", 0.415, 0.415, 2, 0.75)
    save_lsm(tmp_path / "in.lsm", stack[np.newaxis], depth=3)
    assert "call for 12 pages, and it has 8" in refusal(imgfilter, "in.lsm")


def test_an_lsm_calls_two_channels_rgb(imgfilter, tmp_path):
    stack = hyperstack(1, 1, 2)
    info = struct.pack("<2i216x", 0x0400494C, 224)
    options = {"photometric": "minisblack", "planarconfig": "separate", "metadata": None}
    tifffile.imwrite(
        tmp_path / "in.lsm", stack[0, 0], extratags=[(34412, "B", 224, info)], **options
    )
    gray, rgb = (struct.pack("<HHII", 262, 3, 1, photometric) for photometric in (1, 2))
    content = (tmp_path / "in.lsm").read_bytes()
    assert gray in content
    (tmp_path / "in.lsm").write_bytes(content.replace(gray, rgb))
    np.testing.assert_array_equal(planes_of(imgfilter, "in.lsm"), stack)


def scanimage_settings(**settings):
    settings = {"hChannels.channelSave": "[1;3]", "hRoiManager.scanFramePeriod": 0.25} | settings
    return "\n".join(f"SI.{key.replace('_', '.')} = {value}" for key, value in settings.items())


def test_scanimage_movie(imgfilter, tmp_path):
    stack = hyperstack(6, 1, 2)
    unused_stack = {"hStackManager_enable": "false", "hStackManager_numSlices": 3}
    save_pages(tmp_path / "in.tif", stack, software=scanimage_settings(**unused_stack))
    np.testing.assert_array_equal(planes_of(imgfilter, "in.tif"), stack)
    assert sizes_of(imgfilter, "in.tif") == ("ScanImage", None, None, None, None, 0.25)
    save_pages(tmp_path / "in.tif", hyperstack(3, 1, 1), software=scanimage_settings())
    assert "3 pages for 2 channels" in refusal(imgfilter, "in.tif")


def test_scanimage_stack_with_averaged_frames_at_each_depth(imgfilter, tmp_path):
    settings = scanimage_settings(
        hStackManager_numSlices=3, hStackManager_framesPerSlice=8, hScan2D_logAverageFactor=2
    )
    save_pages(tmp_path / "in.tif", hyperstack().swapaxes(0, 1), settings)
    np.testing.assert_array_equal(planes_of(imgfilter, "in.tif"), hyperstack())


def test_scanimage_volumes_lose_their_flyback_frames(imgfilter, tmp_path):
    settings = scanimage_settings(
        hStackManager_numSlices=3,
        hStackManager_stackZStepSize=-5,
        hFastZ_enable="true",
        hFastZ_numDiscardFlybackFrames=1,
    )
    save_pages(tmp_path / "in.tif", hyperstack(depth=4), software=settings)
    np.testing.assert_array_equal(planes_of(imgfilter, "in.tif"), hyperstack(depth=4)[:, :3])
    assert sizes_of(imgfilter, "in.tif")[4:] == (5, 1)


def test_an_aperio_slide_is_its_first_page(imgfilter, tmp_path):
    with tifffile.TiffWriter(tmp_path / "in.svs") as tiff:
        tiff.write(PLANE, description="Aperio Library\r\n4x2|AppMag = 20|MPP = 0.499|Left = 2")
        tiff.write(np.zeros((1, 2, 3), "u1"), description="Aperio Library\r\nlabel")
    np.testing.assert_array_equal(planes_of(imgfilter, "in.svs").squeeze(), PLANE)
    assert sizes_of(imgfilter, "in.svs")[:4] == ("Aperio SVS", "µm", 0.499, 0.499)


def test_the_full_pages_of_a_qptiff_are_channels(imgfilter, tmp_path):
    stack = hyperstack(1, 1, 3)
    pages = [(plane, "FullResolution") for plane in stack[0, 0]]
    with tifffile.TiffWriter(tmp_path / "in.qptiff") as tiff:
        for plane, kind in [*pages, (PLANE[:1], "Thumbnail"), (PLANE, "Label")]:
            root = "PerkinElmer-QPI-ImageDescription"
            xml = f'<?xml version="1.0" encoding="utf-16"?><{root}><ImageType>{kind}</ImageType>'
            tiff.write(plane, description=f"{xml}</{root}>", metadata=None)
    np.testing.assert_array_equal(planes_of(imgfilter, "in.qptiff"), stack)


def metaseries(state):
    values = {"state": state, "x": 0.65, "y": 0.325, "units": "um"}
    lines = (f'<prop id="spatial-calibration-{k}" value="{v}"/>' for k, v in values.items())
    return f"<MetaData><PlaneInfo>{''.join(lines)}</PlaneInfo></MetaData>".encode()


@pytest.mark.parametrize(
    ("tag", "text", "expected"),
    [
        (34682, b"[Scan]\r\nPixelWidth=2.5e-008\r\nPixelHeight=5e-008\r\n", ("FEI", 0.025, 0.05)),
        (34682, b"[User]\r\n", ("FEI", None, None)),
        (34118, b"Pixel Size = 2 nm\r\nImage Pixel Size = 64 nm\r\n", ("Zeiss SEM", 0.064, 0.064)),
        (34118, b"AP_PIXEL_SIZE\r\nPixel Size = 1.5 \xb5m\r\n", ("Zeiss SEM", 384, 384)),
        (270, metaseries("on"), ("MetaSeries", 0.65, 0.325)),
        (270, metaseries("off"), ("MetaSeries", None, None)),
    ],
    ids=range(6),
)
def test_an_instruments_pixel_size_replaces_the_resolution(
    imgfilter, tmp_path, tag, text, expected
):
    if tag == 270:
        save_pages(tmp_path / "in.tif", PLANE, text.decode(), **PRINTING)
    else:
        save_pages(tmp_path / "in.tif", PLANE, extratags=[(tag, "s", 0, text)], **PRINTING)
    dialect, unit, width, height, _, _ = sizes_of(imgfilter, "in.tif")
    assert (dialect, width, height) == expected
    assert unit == ("µm" if width else None)


def test_info_shows_depth_interval_and_lookup_table(imgfilter, tmp_path):
    description = "ImageJ=1.53t\nunit=um\nspacing=2\nfinterval=1.5\n"
    options = {"photometric": "miniswhite", "metadata": None}
    tifffile.imwrite(tmp_path / "in.tif", PLANE, description=description, **options)
    assert imgfilter("info", "in.tif").stdout == (
        "in.tif: tiff (ImageJ), 4 x 2, gray16, pixels of 1 x 1 um, voxel depth 2 um, "
        "frame interval 1.5 s, inverting lookup table\n"
    )


def test_a_folder_search_takes_every_tiff_and_counts_other_images(imgfilter, tmp_path):
    (tmp_path / "in" / "plate.ome.zarr").mkdir(parents=True)
    extensions = ["btf", "tf2", "tf8", "stk", "LSM", "svs", "qptiff"]
    for extension in extensions:
        save_pages(tmp_path / "in" / f"{extension}.{extension}", PLANE)
    for name in ("b.nd2", "a.czi", "notes.txt", "plate.ome.zarr/chunk.tif"):
        (tmp_path / "in" / name).touch()
    notice = imgfilter("batch", "copy", "in", "-r", "-o", "out").stderr
    assert "in: left out 3 images in formats that imgfilter does not read, such as a.czi" in notice
    written = {path.name for path in (tmp_path / "out").glob("[!.]*")}
    assert written == {f"{extension}.tif" for extension in extensions}


@pytest.mark.parametrize(
    ("head", "name"),
    [
        (b"ZISRAWFILE\0\0", "Zeiss CZI"),
        (b"\xda\xce\xbe\x0a\x20\0\0\0", "Nikon ND2"),
        (b"\x70\0\0\0\x25\0\0\0\x2a\x10\0\0\0<\0L\0M\0S\0", "Leica LIF"),
        (None, "OME-Zarr"),
    ],
)
def test_other_microscope_formats_are_refused_by_name(imgfilter, tmp_path, head, name):
    if head:
        (tmp_path / "in").write_bytes(head)
    else:
        (tmp_path / "in").mkdir()
        (tmp_path / "in" / ".zgroup").touch()
    for line in (
        refusal(imgfilter, "in"),
        imgfilter("batch", "copy", "in", "-o", "o", status=None).stderr,
    ):
        assert name in line
        assert "convert it to OME-TIFF" in line
