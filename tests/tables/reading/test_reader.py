"""What may be opened, what is refused, and what is remembered."""

import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from cellsight.tables.errors import InputError, LimitError, MissingFileError, PageError, UnreadableFileError
from cellsight.tables.reading.files import limits
from cellsight.tables.reading.reader import Reader


@pytest.fixture
def pdf(new_pdf, harvest):
    pdf = new_pdf()
    pdf.table(72, 100, harvest)
    return pdf.bytes()


def test_every_kind_of_source_shows_the_same_page(reader, picture_of, harvest, tmp_path):
    image = picture_of(harvest)
    path = tmp_path / "named-wrongly.pdf"
    image.save(path, "PNG")
    array = np.asarray(image)
    for source in (
        path,
        str(path),
        path.read_bytes(),
        image,
        array,
        array[..., :1],
        array / 255,
        array * np.uint16(257),
    ):
        assert np.array_equal(reader.open(source).render(1), array)


def test_a_missing_file_and_a_folder(reader, tmp_path):
    for path in (tmp_path / "absent.png", tmp_path):
        with pytest.raises(MissingFileError, match=path.name):
            reader.open(path)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b"name,value\n", "neither an image nor a PDF"),
        (b"%PDF-1.7\nnothing more", "damaged"),
        (np.zeros((0, 4)), "empty"),
        (np.zeros((3, 40, 40)), "shape"),
        (Image.new("RGB", (0, 0)), "empty"),
    ],
)
def test_unreadable_content_names_its_cause(reader, source, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        reader.open(source)


def test_a_source_of_another_type(reader):
    with pytest.raises(InputError, match="not int"):
        reader.open(7)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP", "PDF"])
def test_a_cut_off_file(reader, picture_of, harvest, encoded, kind):
    data = encoded(picture_of(harvest), kind)
    with pytest.raises(UnreadableFileError, match="damaged"):
        reader.open(data[: len(data) // 2]).tables()


def test_an_encrypted_pdf(reader, new_pdf):
    pdf = new_pdf(encrypt="secret")
    pdf.text(72, 72, "Private")
    with pytest.raises(UnreadableFileError, match="encrypted"):
        reader.open(pdf.bytes())


@pytest.mark.parametrize("page", [0, -1, 2, 1.5, "1", True])
def test_a_page_that_is_not_there(reader, pdf, page):
    with pytest.raises(PageError, match="has 1 page"):
        reader.open(pdf).tables(page)


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header_alone(reader, encoded, side):
    png = encoded(Image.new("L", (1, 1)))
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    with pytest.raises(LimitError, match="pixels"):
        reader.open(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


@pytest.mark.parametrize(("limit", "cause"), [("MAX_BYTES", "bytes"), ("MAX_PAGES", "pages")])
def test_too_many_bytes_or_pages(pdf, monkeypatch, tmp_path, limit, cause):
    monkeypatch.setattr(limits, limit, 0)
    (tmp_path / "long.pdf").write_bytes(pdf)
    with pytest.raises(LimitError, match=cause):
        Reader().open(tmp_path / "long.pdf")


def test_a_huge_pdf_page_is_drawn_smaller(reader, new_pdf):
    pdf = new_pdf()
    pdf.canvas.setPageSize((14_000, 14_000))
    pdf.text(72, 72, "Plan")
    assert max(reader.open(pdf.bytes()).render(1).size) <= 4_001


def test_documents_are_remembered_by_content(reader, pdf, encoded, tmp_path):
    path = tmp_path / "report"
    path.write_bytes(pdf)
    assert reader.open(path) is reader.open(pdf)
    path.write_bytes(encoded(Image.new("L", (9, 9))))
    assert reader.open(path).key != reader.open(pdf).key


def test_the_least_recently_used_document_is_forgotten():
    reader = Reader(cache_bytes=100_000)
    images = [Image.new("RGB", (100, 100), colour) for colour in ("red", "green", "blue")]
    first, second, _, _ = (reader.open(images[index]) for index in (0, 1, 0, 2))
    assert reader.open(images[0]) is first
    assert reader.open(images[1]) is not second


def test_threads_share_a_reader(new_pdf, harvest, rows_of):
    reader, files = Reader(), []
    for number in range(3):
        pdf = new_pdf()
        pdf.table(72, 100, [*harvest, ["Hilltop", str(number), "5"]])
        files.append(pdf.bytes())
    with ThreadPoolExecutor(6) as pool:
        tables = list(pool.map(lambda data: reader.open(data).tables()[0], files * 2))
    assert [rows_of(table)[-1][1] for table in tables] == ["0", "1", "2"] * 2
