"""A PDF's text layer is used only as far as the pixels bear it out."""

import io

import pypdfium2 as pdfium
import pytest
from reportlab.lib.utils import ImageReader

from cellsight.tables.reading.recognition.ocr import Ocr


@pytest.fixture
def only_table(reader, rows_of):
    def read(data):
        (table,) = reader.open(data).tables()
        return rows_of(table)

    return read


def test_a_sound_layer_needs_no_text_detection(new_pdf, harvest, only_table, monkeypatch):
    monkeypatch.delattr(Ocr, "words")
    pdf = new_pdf()
    pdf.table(72, 100, harvest)
    assert only_table(pdf.bytes()) == harvest


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_boxes_follow_the_pages_rotation_and_crop(reader, new_pdf, harvest, rows_of, rotation):
    pdf = new_pdf()
    pdf.table(72, 100, harvest, ruled=True)
    pdf.canvas.setFillColorRGB(1, 0, 0)
    pdf.text(152, 132, "538")
    edited, buffer = pdfium.PdfDocument(pdf.bytes()), io.BytesIO()
    edited[0].set_cropbox(40, 400, 500, 760)
    edited[0].set_rotation(rotation)
    edited.save(buffer)
    document = reader.open(buffer.getvalue())
    (table,) = document.tables()
    assert rows_of(table) == harvest
    page = document.render(1)
    colours = {cell.text: page.crop(cell.box.to_pixels(page.size)).getcolors(10_000) for cell in table.cells}
    assert [text for text, found in colours.items() if any(r > g + 150 for _, (r, g, _) in found)] == ["538"]
    assert document.reread(table.cells[3:6]) == harvest[1]


def test_a_minus_drawn_as_a_line_is_restored(new_pdf, harvest, only_table):
    pdf = new_pdf()
    pdf.table(72, 100, harvest)
    pdf.canvas.setLineWidth(0.7)
    pdf.canvas.line(146, pdf.HEIGHT - 129, 151, pdf.HEIGHT - 129)
    assert [row[1] for row in only_table(pdf.bytes())] == ["Apples", "412", "-538", "267", "903"]


def test_a_raised_footnote_number_is_not_a_digit(new_pdf, harvest, only_table):
    pdf = new_pdf()
    pdf.table(72, 100, harvest)
    pdf.text(169, 128, "2", size=6)
    assert only_table(pdf.bytes())[2][1] == "538²"


def test_columns_written_as_one_string_are_parted(new_pdf, harvest, only_table):
    pdf = new_pdf()
    for number, (label, apples, pears) in enumerate(harvest):
        pdf.text(72, 100 + 16 * number, label)
        gap = -(60 - pdf.canvas.stringWidth(apples)) * 100
        pdf.canvas.addLiteral(f"BT 160 {692 - 16 * number} Td [({apples}) {gap} ({pears})] TJ ET")
    assert only_table(pdf.bytes()) == harvest


def test_dot_leaders_and_white_text_are_left_out(new_pdf, harvest, only_table):
    pdf = new_pdf()
    pdf.table(72, 100, [harvest[0], *([f"{label} {'.' * 8}", *values] for label, *values in harvest[1:])], step=90)
    pdf.canvas.setFillGray(1)
    pdf.text(182, 116, "999")
    assert only_table(pdf.bytes()) == harvest


def with_false_codes(data, ranges):
    mapping = b"begincmap 1 beginbfrange %s endbfrange endcmap" % ranges
    stream = b"99 0 obj << /Length %d >> stream\n%s\nendstream endobj\n" % (len(mapping), mapping)
    data = data.replace(b"/BaseFont /Helvetica", b"/ToUnicode 99 0 R /BaseFont /Helvetica")
    return data.replace(b"\nxref", b"\n" + stream + b"xref")


def test_a_font_with_a_false_encoding_is_read_from_the_pixels(new_pdf, harvest, only_table):
    pdf = new_pdf()
    pdf.table(72, 100, harvest, ruled=True)
    data = with_false_codes(pdf.bytes(), b"<21> <7a> <0024>")
    assert "Orchard" not in pdfium.PdfDocument(data)[0].get_textpage().get_text_range()
    assert only_table(data) == harvest


@pytest.mark.parametrize("meaning", ["2", " ", "\x03", "\ue000"])
def test_a_minus_with_a_false_code_is_restored(new_pdf, harvest, only_table, meaning):
    pdf = new_pdf()
    pdf.table(72, 100, [*harvest, ["Hilltop", "–7.5", "58"]])
    data = with_false_codes(pdf.bytes(), b"<96> <96> <%04x>" % ord(meaning))
    assert "–" not in pdfium.PdfDocument(data)[0].get_textpage().get_text_range()
    assert only_table(data)[-1] == ["Hilltop", "-7.5", "58"]


def test_a_scanners_hidden_text_is_not_trusted(new_pdf, harvest, picture_of, only_table):
    pdf = new_pdf()
    pdf.canvas.drawImage(ImageReader(picture_of(harvest, scale=2)), 60, 600, 215, 110)
    pdf.canvas.addLiteral("3 Tr")
    pdf.table(76, 105, [[text.replace("3", "8") for text in row] for row in harvest], step=65)
    assert only_table(pdf.bytes()) == harvest


def test_a_picture_of_a_table_on_a_page_of_text(new_pdf, harvest, picture_of, only_table):
    pdf = new_pdf()
    pdf.prose(72, 72, 460, 5)
    pdf.canvas.drawImage(ImageReader(picture_of(harvest, scale=2)), 100, 500, 240, 123)
    assert only_table(pdf.bytes()) == harvest
