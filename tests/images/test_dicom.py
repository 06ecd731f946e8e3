import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from dicoms import GDCM_SYNTAXES, lookup_table, set_frame, write_dicom
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pydicom import dcmread, uid
from pydicom.encaps import generate_frames

from cxrgen.images.radiographs import UnreadableRadiographError, decode_radiograph, read_radiograph

# 48 rows by 80 columns, from 10 to 240, so that stretching it to the full range would show.
FILM = (np.linspace(10, 190, 80) + np.linspace(0, 50, 48)[:, None]).astype(np.uint8)
WIDE = FILM.astype(np.uint16)
TWELVE, NEGATIVE = WIDE * 16, 4095 - WIDE * 16
LEVELS = np.arange(4096)
WINDOW = {"WindowCenter": 2048, "WindowWidth": 4096}

# Each is FILM to a viewer: stored pixels, bits stored, and the rest of the header.
FORMS = {
    "8 bits": (FILM, 8, {}),
    "12 bits": (TWELVE, 12, {}),
    "12 bits, called 16": (TWELVE, 16, {}),
    "unused high bits set": (TWELVE, 12, {"PixelData": (TWELVE | 0x8000).tobytes()}),
    "signed": (TWELVE.astype(np.int16) - 2048, 12, {}),
    "RGB": (np.dstack([FILM] * 3), 8, {"kind": "RGB"}),
    "MONOCHROME1": (NEGATIVE, 12, {"kind": "MONOCHROME1"}),
    "INVERSE": (NEGATIVE, 12, {"PresentationLUTShape": "INVERSE"}),
    "both": (NEGATIVE, 12, {"kind": "MONOCHROME1", "PresentationLUTShape": "INVERSE"}),
    "window": (WIDE + 1000, 12, {"WindowCenter": 1128, "WindowWidth": 256}),
    "first window": (WIDE + 1000, 12, {"WindowCenter": [1128, 9], "WindowWidth": [256, 9]}),
    "window, then inversion": (
        1255 - WIDE,
        12,
        {"kind": "MONOCHROME1", "WindowCenter": 1128, "WindowWidth": 256},
    ),
    "sigmoid window": (
        (2000 - 250 * np.log(255 / FILM - 1)).astype(np.uint16),
        12,
        {"WindowCenter": 2000, "WindowWidth": 1000, "VOILUTFunction": "SIGMOID"},
    ),
    "window of no width": (TWELVE, 12, {"WindowCenter": 0, "WindowWidth": 0}),
    "empty tags": (
        TWELVE,
        12,
        {**WINDOW, "RescaleSlope": None, "RescaleIntercept": None, "VOILUTFunction": ""},
    ),
    "rescale": (WIDE + 500, 12, {"RescaleSlope": 16, "RescaleIntercept": -8000, **WINDOW}),
    "falling rescale": (NEGATIVE, 12, {"RescaleSlope": -1, "RescaleIntercept": 4095}),
    "falling rescale and window": (
        NEGATIVE,
        12,
        {"RescaleSlope": -1, "RescaleIntercept": 4095, **WINDOW},
    ),
    "modality table": (NEGATIVE, 12, {"ModalityLUTSequence": lookup_table(LEVELS[::-1] * 16)}),
    "table over window": (
        (4095 * np.sqrt(FILM / 255)).astype(np.uint16),
        12,
        {"VOILUTSequence": lookup_table(LEVELS**2 / 4095, bits=12), **WINDOW},
    ),
    "long table of 8 bits, after a rescale": (
        TWELVE,
        12,
        {
            "VOILUTSequence": lookup_table(LEVELS // 16, first=900, bits=8),
            "RescaleSlope": 1,
            "RescaleIntercept": 900,
        },
    ),
    **{
        f"{kind} table of 8 bits, two to a word": (
            NEGATIVE,
            12,
            {f"{kind}LUTSequence": lookup_table(LEVELS[::-1] // 16, bits=8, stored_as="u1")},
        )
        for kind in ("VOI", "Modality")
    },
    **{
        f"signed, with a {kind} table from {first}": (
            TWELVE.astype(np.int16) - 2048,
            12,
            {f"{kind}LUTSequence": lookup_table(LEVELS, first, bits=12)},
        )
        for kind in ("VOI", "Modality")
        for first in (-2048, 2**16 - 2048)
    },
    "table from below zero, after a rescale": (
        TWELVE,
        12,
        {
            "VOILUTSequence": lookup_table(LEVELS, 2**16 - 1024, bits=12),
            "RescaleSlope": 1,
            "RescaleIntercept": -1024,
        },
    ),
    "unsigned, with a table from above 32,767": (
        TWELVE + 40_000,
        16,
        {"VOILUTSequence": lookup_table(LEVELS, 40_000, bits=12)},
    ),
    **{
        syntax.keyword: (NEGATIVE, 12, {"kind": "MONOCHROME1", "syntax": syntax})
        for syntax in (*uid.UncompressedTransferSyntaxes, uid.RLELossless, *GDCM_SYNTAXES)
    },
    "JPEG": (FILM, 8, {"syntax": uid.JPEGBaseline8Bit}),
    "JPEG 2000": (WIDE * 257, 16, {"syntax": uid.JPEG2000}),
    "lossless JPEG 2000": (WIDE * 257, 16, {"syntax": uid.JPEG2000Lossless}),
}


def assert_close(film, other, levels):
    np.testing.assert_allclose(np.asarray(film, float), np.asarray(other, float), atol=levels)


@pytest.mark.parametrize("name", FORMS)
def test_every_form_shows_the_same_film_whatever_the_suffix(tmp_path, name):
    pixels, bits, header = FORMS[name]
    assert_close(
        decode_radiograph(write_dicom(tmp_path / "a.png", pixels, bits, **header)).grey, FILM, 2
    )


@pytest.mark.parametrize(
    "header", [{}, {"ModalityLUTSequence": lookup_table(np.arange(2**16 - 1))}]
)
@pytest.mark.parametrize("step", [16, 257])
def test_dim_film_stays_dim_and_a_saturated_pixel_changes_no_others(tmp_path, step, header):
    film, deep = FILM // 2, WIDE // 2 * step
    film[0, 0], deep[0, 0] = 255, 65535
    path = write_dicom(tmp_path / "a.dcm", deep, 16, **header)
    assert_close(decode_radiograph(path).grey, film, 1)


@given(st.integers(8, 16), st.booleans(), st.booleans())
def test_depth_polarity_and_a_full_window_change_nothing(tmp_path_factory, bits, negative, window):
    white = 2**bits - 1
    pixels = np.rint(FILM / 255 * white).astype(np.uint16)
    header = {"WindowCenter": 2 ** (bits - 1), "WindowWidth": 2**bits} if window else {}
    stored, kind = (white - pixels, "MONOCHROME1") if negative else (pixels, "MONOCHROME2")
    path = write_dicom(tmp_path_factory.getbasetemp() / "depth", stored, bits, kind, **header)
    assert_close(decode_radiograph(path).grey, FILM, 0)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ({"Rows": 9000, "Columns": 9000}, "more than 80,000,000 pixels"),
        ({"NumberOfFrames": 3}, "3 frames"),
        ({"PhotometricInterpretation": "PALETTE COLOR"}, "PALETTE COLOR is neither"),
        ({"Rows": 49}, "less than expected"),
        ({"Rows": 24}, "more pixels than its header says"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_header_that_is_not_one_films_is_refused(tmp_path, header, cause):
    with pytest.raises(UnreadableRadiographError, match=f"a.dcm.*{cause}"):
        decode_radiograph(write_dicom(tmp_path / "a.dcm", TWELVE, 12, **header))


def stripped(path, keep):
    """Rewrites the file with only those parts of its start."""
    whole = path.read_bytes()
    meta_end = 144 + dcmread(path).file_meta.FileMetaInformationGroupLength
    syntax = whole.index(b"\x02\x00\x10\x00UI")
    parts = {
        "preamble": whole[:128],
        "mark": whole[128:132],
        "meta": whole[132:meta_end],
        "unnamed": whole[144:syntax] + whole[syntax + 8 + whole[syntax + 6] : meta_end],
    }
    path.write_bytes(b"".join(parts[name] for name in keep.split()) + whole[meta_end:])
    return path


@pytest.mark.parametrize(
    "keep", ["", "meta", "mark meta", "preamble mark", "preamble mark unnamed", "unnamed"]
)
@pytest.mark.parametrize(
    "syntax",
    [
        uid.ImplicitVRLittleEndian,
        uid.ExplicitVRLittleEndian,
        uid.ExplicitVRBigEndian,
        uid.RLELossless,
        uid.JPEG2000Lossless,
    ],
    ids=lambda syntax: syntax.keyword,
)
def test_file_without_preamble_or_transfer_syntax_is_read(tmp_path, syntax, keep):
    # Large enough for its pixels to be read apart from its header.
    path = write_dicom(tmp_path / "IM1", np.tile(WIDE * 257, (7, 7)), 16, syntax=syntax)
    assert_close(decode_radiograph(stripped(path, keep)).grey, np.tile(FILM, (7, 7)), 0)


@pytest.mark.parametrize("syntax", [uid.JPEGBaseline8Bit, *GDCM_SYNTAXES[1:]])
def test_kind_of_jpeg_is_told_without_a_transfer_syntax(tmp_path, syntax):
    path = write_dicom(tmp_path / "IM1", FILM, 8, syntax=syntax)
    assert_close(decode_radiograph(stripped(path, "")).grey, FILM, 2)


@given(st.sampled_from([b"\x02\x00", b"\x08\x00", b"\x00\x08", b"DICM"]), st.binary(max_size=200))
@pytest.mark.filterwarnings("ignore")
def test_other_file_that_starts_like_dicom_gives_a_clear_error(tmp_path_factory, start, rest):
    (path := tmp_path_factory.getbasetemp() / "other").write_bytes(start + rest)
    with pytest.raises(UnreadableRadiographError):
        decode_radiograph(path)


@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (r"L\F", FILM),
        (r"R\F", FILM[:, ::-1]),
        (r"L\H", FILM[::-1]),
        (r"R\H", FILM[::-1, ::-1]),
        (r"F\L", FILM.T),
        (r"F\R", FILM.T[::-1]),
        (r"H\L", FILM.T[:, ::-1]),
        (r"H\R", FILM.T[::-1, ::-1]),
        (r"RP\FL", FILM[:, ::-1]),
        (r"P\F", FILM),
        (r"A\F", FILM),
        (r"A\H", FILM[::-1, ::-1]),
        (r"F\A", FILM.T[::-1]),
        *((unusable, FILM) for unusable in ("", "R", r"R\A", r"H\F", r"R\R", r"X\Y")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_film_is_shown_as_its_patient_orientation_says(tmp_path, orientation, stored):
    path = write_dicom(tmp_path / "a.dcm", stored.copy(), 8, PatientOrientation=orientation)
    assert_close(decode_radiograph(path).grey, FILM, 0)


def rewrite_frame(path, change, syntax=None):
    dataset = dcmread(path)
    frame = next(generate_frames(dataset.PixelData, number_of_frames=1))
    set_frame(dataset, change(frame), syntax or dataset.file_meta.TransferSyntaxUID)
    dataset.save_as(path)
    return path


@pytest.mark.parametrize("syntax", [uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K])
def test_high_throughput_jpeg_2000_is_read(tmp_path, syntax):
    # `imagecodecs.htj2k_encode(WIDE * 256, reversible=True)`. No dependency can encode it.
    frame = Path(__file__).with_name("gradient.jhc").read_bytes()
    path = write_dicom(tmp_path / "a.dcm", WIDE * 0, 16, syntax=uid.RLELossless)
    assert_close(decode_radiograph(rewrite_frame(path, lambda _: frame, syntax)).grey, FILM, 1)
    with pytest.raises(UnreadableRadiographError):
        decode_radiograph(rewrite_frame(path, lambda _: frame[: len(frame) * 3 // 4]))


@pytest.mark.parametrize(
    ("pixels", "border", "tags", "header"),
    [
        (TWELVE, 65535, [("US", 65535)], {}),
        (TWELVE, 65535, [("US", 65535)], WINDOW),
        (TWELVE, 60_500, [("US", 61_000), ("US", 60_000)], {}),
        (NEGATIVE, 0, [("US", 0)], {"kind": "MONOCHROME1"}),
        (TWELVE.astype(np.int16), -32768, [("SS", -32768)], {}),
        (TWELVE.astype(np.int16), -2000, [("US", 2**16 - 2000)], {}),
    ],
)
def test_padding_is_black_and_changes_no_other_pixel(tmp_path, pixels, border, tags, header):
    path = write_dicom(tmp_path / "a.dcm", np.pad(pixels, 9, constant_values=border), 16, **header)
    dataset = dcmread(path)
    for name, tag in zip(["PixelPaddingValue", "PixelPaddingRangeLimit"], tags, strict=False):
        dataset.add_new(name, *tag)
    dataset.save_as(path)
    assert_close(decode_radiograph(path).grey, np.pad(FILM, 9), 1)


def test_unsupported_compression_is_named(tmp_path):
    path = write_dicom(tmp_path / "a.dcm", TWELVE, 12, syntax=uid.RLELossless)
    with pytest.raises(UnreadableRadiographError, match=r"12-bit JPEG Extended.*not a supported"):
        decode_radiograph(rewrite_frame(path, bytes, uid.JPEGExtended12Bit))


@pytest.mark.parametrize("syntax", [uid.JPEGBaseline8Bit, uid.JPEG2000, *GDCM_SYNTAXES[1:]])
def test_compressed_pixels_that_end_early_are_refused(tmp_path, syntax):
    path = write_dicom(tmp_path / "a.dcm", FILM, 8, syntax=syntax)
    with pytest.raises(UnreadableRadiographError):
        decode_radiograph(rewrite_frame(path, lambda frame: frame[: len(frame) * 3 // 4]))


def test_pixels_that_make_gdcm_abort_are_refused(tmp_path):
    path = write_dicom(tmp_path / "a.dcm", TWELVE, 12, syntax=uid.JPEGLSLossless)
    # The frame's own header now gives 17 bits.
    rewrite_frame(path, lambda frame: frame[:6] + b"\x11" + frame[7:])
    with pytest.raises(UnreadableRadiographError, match="compressed pixels are damaged"):
        decode_radiograph(path)


@pytest.mark.filterwarnings("ignore")
@given(st.integers(132, 900), st.integers(0, 255), st.booleans())
def test_damaged_file_gives_a_film_or_a_clear_error(tmp_path_factory, position, byte, cut):
    path = write_dicom(tmp_path_factory.getbasetemp() / "damaged.dcm", TWELVE, 12, **WINDOW)
    whole = path.read_bytes()
    path.write_bytes(whole[:position] + bytes([byte]) + (b"" if cut else whole[position + 1 :]))
    try:
        outcome = read_radiograph(path, 8).shape
    except UnreadableRadiographError:
        return
    assert (outcome, cut) == ((8, 8), False)


def test_folder_named_dl_on_the_import_path_does_no_harm(tmp_path):
    (tmp_path / "dl").mkdir()
    code = "import cxrgen.images.dicom, dl"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


@pytest.mark.parametrize("name", ["monochrome1-jpeg2000", "monochrome2-jpeg"])
def test_real_film_has_dark_lungs_and_survives_each_format(real_data, tmp_path, name):
    source = real_data / f"dicom/chest-{name}.dcm"
    film = read_radiograph(source, 64)
    assert film[16:28, 30:34].mean() > film[16:28, 18:24].mean() + 40
    whole = decode_radiograph(source).grey
    whole.save(tmp_path / "film.jpg", quality=95)
    deep = np.array(whole).astype(np.uint16)
    Image.fromarray(deep * 257).save(tmp_path / "film.png", compress_level=1)
    write_dicom(tmp_path / "film.dcm", 4095 - deep * 16, 12, "MONOCHROME1", uid.JPEGLosslessSV1)
    for suffix in ("png", "dcm"):
        assert_close(read_radiograph(tmp_path / f"film.{suffix}", 64), film, 2)
    # A JPEG's reduced size is rounded up, which moves its far edge by a fraction of a pixel.
    assert np.abs(read_radiograph(tmp_path / "film.jpg", 64) - film.astype(float)).mean() < 1
