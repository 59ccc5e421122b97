import pytest

import svm_qp as sq


def table(*labels):
    return "x,y\n" + "".join(f"{k},{label}\n" for k, label in enumerate(labels))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["1", "1.0", "+1", "-1", "-1.00"], [1, 1, 1, -1, -1]),
        (["0.5", "2"], [0.5, 2]),
        (["9007199254740993", "9007199254740992"], [9007199254740993, 9007199254740992]),
        (["NA", "EU"], ["NA", "EU"]),
        (["None", "mild"], ["None", "mild"]),
        (["caf\u00e9", "cafe\u0301", "a  b", "a\u00a0b"], ["café", "café", "a b", "a b"]),
    ],
)
def test_spellings(read, typed, expected):
    assert read(table(*typed)).y.tolist() == expected


def test_the_class_called_positive_is_the_one_that_a_problem_makes_positive(read):
    data = read(table(10, 9, 9))
    assert "Class 10 is +1 (1 row) and class 9 is -1 (2 rows)." in data.description
    assert sq.SoftMargin(data.X, data.y).y.tolist() == [1, -1, -1]


@pytest.mark.parametrize("labels", [("a", "", "b"), ("1", "NA", "1"), ("a", "?", "a")])
def test_a_missing_label_is_never_a_class(read, labels):
    with pytest.raises(sq.InvalidInputError, match="label on line 3 is missing"):
        read(table(*labels))


@pytest.mark.parametrize("classes", [None, "yes,no"])
def test_labels_that_differ_in_case_are_refused(read, classes):
    with pytest.raises(sq.InvalidInputError, match=r"'yes' \(line 2\) and 'Yes' \(line 4\)"):
        read(table("yes", "no", "Yes"), classes=classes)


def test_unless_both_are_named(read):
    assert read(table("a", "A", "b", "B"), classes="a,A").y.tolist() == ["a", "A"]


def test_classes_picks_rows(read):
    data = read(table(1, 2, 3, "total", 1), classes="3,1.0")
    assert (data.X.ravel().tolist(), data.y.tolist()) == ([0, 2, 4], [1, 3, 1])
    assert "3 rows (of 5)" in data.description
    with pytest.raises(sq.InvalidInputError, match="names '4', but the labels are 1, 2, 3"):
        read(table(1, 2, 3), classes=[1, 4])


def test_a_label_cannot_steer_the_terminal(read):
    assert "\x1b" not in read(table("\x1b[2J", "b")).description
