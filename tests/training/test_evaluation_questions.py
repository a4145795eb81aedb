import pytest

from cellsight import InputError
from cellsight.training.questions import BadRow, read_questions, read_rows

JSON_ROWS = (
    '{"file": "a/b.png", "page": 2, "question": "Café, or tea?"}',
    '{"file": "c.pdf", "page": null, "question": "Why?"}',
)


def saved(folder, text, name="list.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(JSON_ROWS),
        "[\n" + ",\n".join(JSON_ROWS) + "\n]",
        "\ufeff" + "\r\n\r\n".join(JSON_ROWS) + "\r\n",
        'file,page,question\na/b.png,2,"Café, or tea?"\nc.pdf,,Why?',
        "\ufeffsep=;\r\nFile; Page ;QUESTION\r\na\\b.png;2,0;Café, or tea?\r\n;;\r\nc.pdf;;Why?\r\n",
        "Questions for May\n\n\tquestion\tnote\tfile\tpage\n\tCafé, or tea?\tx\ta/b.png\t2.0\n\tWhy?\t\tc.pdf\n",
        '"file", "page", "question"\r"a/b.png", "2", "Café, or tea?",\rfile,page,question\rc.pdf, , Why?\r',
    ],
)
def test_lists_as_people_save_them(text, tmp_path):
    rows = [(row.id, row.file, row.page, row.question) for row in read_rows(saved(tmp_path, text))]
    assert rows == [(1, tmp_path / "a" / "b.png", 2, "Café, or tea?"), (2, tmp_path / "c.pdf", None, "Why?")]


def test_answers_in_csv(tmp_path):
    text = 'file;question;Answer;Answer boxes\na;q;1.50;[[1, 2, 3, 4]]\na;q;;\na;q;["x", "y"];\na;q;[1] note;\n'
    questions = read_questions(saved(tmp_path, text))
    assert [row.answer for row in questions] == ["1.50", None, ["x", "y"], "[1] note"]
    assert questions[0].answer_boxes == ((1, 2, 3, 4),)


def test_a_folder_stands_for_its_list_and_an_encoding_can_be_named(tmp_path):
    saved(tmp_path, JSON_ROWS[0], "questions.jsonl", "cp1252")
    with pytest.raises(InputError, match="UTF-8"):
        read_rows(tmp_path)
    assert read_rows(tmp_path, "cp1252")[0].question == "Café, or tea?"


def test_an_unquoted_comma_does_not_cut_a_question_short(tmp_path):
    cut, whole = read_rows(saved(tmp_path, "file,question\na.png,Tea, or coffee?\na.png,Why?\n"))
    assert isinstance(cut, BadRow) and cut.error.startswith("line 2: it has more cells")
    assert whole.question == "Why?"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("file,question,answer\n", "no questions"),
        ("", "no questions"),
        ('[{"file": "a"},', "not valid JSON"),
        ("picture,question\na,b\n", "columns file and question"),
        ("file,question,file\na,b,c\n", "two columns"),
        ("file,question\na,b\n", "line 2: it has no answer"),
        ('file,question,answer\na,"b,c\na,b,c\n', "line 2: .*quotes"),
        ("file,question,answer,page\na,b,c,1.000\n", "whole number"),
        ('{"file": "a", "question": "b", "answer": "c", "answer_boxes": [1, 2, 3, 4]}', "answer_boxes"),
        ('{"id": [1], "file": "a", "question": "b", "answer": "c"}', "the id"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(text, words, tmp_path):
    with pytest.raises(InputError, match=words):
        read_questions(saved(tmp_path, text))
