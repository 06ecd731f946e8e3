import io
import pickle
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from cxrgen.errors import CxrgenError
from cxrgen.images.radiographs import decode_radiograph, read_radiograph, squash

# 48 rows by 80 columns, brighter to the right and, less so, downwards.
FILM = (np.linspace(0, 200, 80) + np.linspace(0, 50, 48)[:, None]).astype(np.uint8)
SQUASHED = 200 * (np.arange(8) + 0.5) / 8 + 50 * (np.arange(8)[:, None] + 0.5) / 8

FORMS = {
    "grey.png": Image.fromarray(FILM),
    "16-bit.png": Image.fromarray(FILM.astype(np.uint16) * 257),
    "12-in-16-bit.png": Image.fromarray(FILM.astype(np.uint16) * 16),
    **{f"{mode}.png": Image.fromarray(FILM).convert(mode) for mode in ("RGB", "RGBA", "LA", "P")},
    **{f"{mode}.jpg": Image.fromarray(FILM).convert(mode) for mode in ("L", "RGB", "CMYK")},
}


def encoded(kind):
    buffer = io.BytesIO()
    Image.fromarray(FILM).save(buffer, kind)
    return buffer.getvalue()


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_film_gives_the_same_square(tmp_path, name):
    FORMS[name].save(tmp_path / name)
    film = read_radiograph(tmp_path / name, 8)
    assert film.dtype == np.uint8
    np.testing.assert_allclose(film, SQUASHED, atol=4)


@pytest.mark.parametrize(("size", "decoded"), [(64, 300), (224, 300), (512, 600), (700, 1200)])
def test_large_jpeg_is_decoded_no_larger_than_needed_and_hardly_differs(tmp_path, size, decoded):
    rows, columns = np.mgrid[:1400, :1200]
    noise = np.random.default_rng(0).normal(0, 4, rows.shape)
    film = 128 + 90 * np.sin(rows / 40) * np.cos(columns / 70) + noise
    Image.fromarray(film.astype(np.uint8)).save(path := tmp_path / "film.jpg", quality=95)
    assert decode_radiograph(path, size).grey.width == decoded
    whole = squash(decode_radiograph(path).grey, size)
    assert np.abs(read_radiograph(path, size) - whole.astype(float)).mean() < 1


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
@pytest.mark.parametrize("brightness", [0.3, 0.48, 1])
def test_dim_film_stays_dim_and_saturated_pixels_change_no_others(tmp_path, bits, brightness):
    film = (FILM * brightness).astype(np.uint8)
    deep = np.rint(film / 255 * (2**bits - 1)).astype(np.uint16)
    film[0, :20], deep[0, :20] = 255, 65535
    Image.fromarray(deep).save(tmp_path / "film.png")
    np.testing.assert_array_equal(decode_radiograph(tmp_path / "film.png").grey, film)


def test_transparent_pixels_are_black(tmp_path):
    Image.new("RGBA", (4, 4), (255, 255, 255, 0)).save(tmp_path / "film.png")
    assert not read_radiograph(tmp_path / "film.png", 4).any()


def test_film_is_turned_as_its_exif_says(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 3
    Image.fromarray(FILM[::-1, ::-1]).save(tmp_path / "film.jpg", exif=exif)
    np.testing.assert_allclose(read_radiograph(tmp_path / "film.jpg", 8), SQUASHED, atol=4)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "neither PNG nor JPEG"),
        (b"<html></html>", "neither PNG nor JPEG"),
        (encoded("PNG")[:-60], "truncated"),
        (encoded("JPEG")[:-60], "truncated"),
    ],
    ids=["missing", "empty", "html", "cut png", "cut jpeg"],
)
def test_unreadable_file_is_named_with_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "film.png").write_bytes(content)
    with pytest.raises(CxrgenError, match=f"film.png.*{cause}") as caught:
        read_radiograph(tmp_path / "film.png", 8)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(["PNG", "JPEG"]), st.integers(0, 400), st.integers(0, 255))
def test_damaged_file_gives_a_film_or_a_clear_error(tmp_path_factory, kind, position, byte):
    content = bytearray(encoded(kind))
    content[position % len(content)] = byte
    path = tmp_path_factory.getbasetemp() / "damaged-film"
    path.write_bytes(content)
    try:
        outcome = read_radiograph(path, 8).shape
    except CxrgenError as error:
        outcome = str(error)
    assert outcome == (8, 8) or outcome.startswith(f"{path} cannot be read")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("side", [9000, 10_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    png = encoded("PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    checksum = struct.pack(">I", zlib.crc32(header))
    (tmp_path / "film.png").write_bytes(png[:12] + header + checksum + png[33:])
    with pytest.raises(CxrgenError, match="more than 80,000,000 pixels"):
        read_radiograph(tmp_path / "film.png", 8)
