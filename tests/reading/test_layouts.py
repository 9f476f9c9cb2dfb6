import gzip
import os
import zipfile
from datetime import UTC, datetime

import pytest

from provenance.reading.platforms import submission_of
from tests.reading.builders import FILES, docx, lay_out, run, zipped

RECEIPT = "Name: Jo (jo1)\r\n\r\nSubmission Field:\r\n{}\r\n\r\nComments:\r\nNone.\r\n\r\nFiles:\r\n"


def outcomes(found):
    return {reading.name: reading.outcome for reading in found}


@pytest.mark.parametrize(
    ("path", "submitter"),
    [
        ("a.zip/Zoë O'Neil_42_assignsubmission_file/essay.docx", "Zoë O'Neil (42)"),
        ("Mary_Jane 2_42_assignsubmission_file_/work.zip/data_1_2_x.txt", "Mary_Jane 2 (42)"),
        ("Ann Lee_42_assignsubmission_file_draft_7_final.pdf", "Ann Lee (42)"),
        ("Participant_42_assignsubmission_onlinetext/onlinetext.html", "Participant (42)"),
        ("leeann_42_977_report_2024_10_v2.docx", "leeann (42)"),
        ("de_la-cruz_LATE_42_977_work.zip/essay.docx", "de_la-cruz (42)"),
        ("leeann_42_text.html", "leeann (42)"),
        ("anon_Xy7Qz_977_essay.docx", "anon (Xy7Qz)"),
        ("Week_3 Essay_jo1_attempt_2025-03-04-10-15-30_my_essay.docx", "jo1"),
        ("class_12_345_x/essay.docx", None),
        ("essay_2024_10_final.docx", None),
        ("essay_12_2024_final.docx", None),
        ("hw_3_1_answers.docx", None),
        ("IMG_20240301_101530_a.pdf", None),
    ],
)
def test_submitters(path, submitter):
    assert getattr(submission_of(path), "submitter", None) == submitter


def test_receipts_and_links(readings):
    stem = "Essay_{}_attempt_2025-03-04-10-15-30"
    files = {
        stem.format("a") + ".txt": RECEIPT.format("There is no student submission text data for this assignment."),
        stem.format("a") + "_essay.txt": "Attached",
        stem.format("b") + ".txt": RECEIPT.format("<p>Typed&nbsp;in</p>"),
        "leeann_42_link.html": "<a href='elsewhere'>Link</a>",
    }
    receipt, attached, typed, link = readings({"gradebook.zip": zipped(files)})
    assert (receipt.outcome, link.outcome, link.submitter) == ("ignored", "not_checked", "leeann (42)")
    assert (attached.document.text, typed.document.text, typed.document.submitter) == ("Attached", "Typed in", "b")
    assert attached.document.submitted_at == datetime(2025, 3, 4, 22, 15, 31, tzinfo=UTC)


def test_clutter_is_ignored_and_order_is_natural(readings):
    clutter = ["__MACOSX/a/b.txt", "._a.txt", ".DS_Store", "a/Thumbs.db", "desktop.ini", "~$a.docx", ".~lock.a.odt#"]
    files = dict.fromkeys([*clutter, ".git/a/b.txt", "e10.txt", "E9.txt", "e/1.txt"], "words")
    found = readings(files | {"z.zip": zipped(files)})
    read = ["e/1.txt", "E9.txt", "e10.txt"]
    assert [each.name for each in found if each.outcome == "read"] == read + [f"z.zip/{name}" for name in read]
    assert sum(each.outcome == "ignored" for each in found) == 16 == len(found) - 6


def test_links_and_pipes(readings, tmp_path):
    folder = lay_out(tmp_path / "in", {"real/a.txt": "words", "../outside.txt": "not asked for"})
    for name, target in {"loop": ".", "up": "..", "again": "real", "self.txt": "self.txt", "lost.txt": "x"}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.txt")
    expected = dict.fromkeys(["loop", "up", "again"], "ignored") | {"real/a.txt": "read"}
    assert outcomes(readings({})) == expected | dict.fromkeys(["self.txt", "lost.txt", "pipe.txt"], "not_checked")


def test_member_names(readings, tmp_path):
    archive = zipped({"aXX.txt": "one", "bX.txt": "two", "../c.txt": "three", "d\\e.zip": zipped({"é.txt": "four"})})
    archive = archive.replace(b"aXX", "aé".encode()).replace(b"bX.", "bé.".encode("cp437"))
    found = {each.name: each.document.text for each in readings({"a.zip": archive})}
    assert found == {
        "a.zip/aé.txt": "one",
        "a.zip/bé.txt": "two",
        "a.zip/../c.txt": "three",
        "a.zip/d/e.zip/é.txt": "four",
    }
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["a.zip"]


def test_a_damaged_member_costs_only_itself(readings):
    archive = zipped({"a.txt": "first words", "b.txt": "other words"}, zipfile.ZIP_STORED).replace(b"first", b"wrong")
    assert outcomes(readings({"a.zip": archive})) == {"a.zip/a.txt": "not_checked", "a.zip/b.txt": "read"}


def nested(depth, copies=1):
    content, name = "words", "a.txt"
    for _ in range(depth):
        content, name = zipped({f"{i}{name}": content for i in range(copies)}), "a.zip"
    return content


@pytest.mark.parametrize(
    ("name", "make", "limits", "cause"),
    [
        ("a.zip", lambda: nested(6), {}, "archive_depth"),
        ("a.zip", lambda: nested(7, copies=16), {}, "archives within archives"),
        ("a.zip", lambda: zipped({f"{i}.txt": "a" for i in range(11)}), {"archive_members": 10}, "archive_members"),
        ("a.zip", lambda: nested(2, copies=4), {"archive_members": 10}, "archive_members"),
        ("a.zip", lambda: zipped({f"{i}.txt": "a" * 10**6 for i in range(2)}), {"unpacked_mb": 1}, "unpacked_mb"),
        ("a.zip", lambda: zipped({"a.pdf": bytes(2 << 20)}), {"file_mb": 1}, "file_mb"),
        ("a.zip", lambda: zipped({"a.pdf": bytes(33 << 20)}), {}, "times its size"),
        ("a.jsonl.gz", lambda: gzip.compress(b"\n" * (33 << 20)), {}, "times its size"),
        ("a.docx", lambda: docx(run("a" * 10**6)), {"file_mb": 1}, "file_mb"),
        ("a.txt", lambda: "a" * 101, {"document_characters": 100}, "document_characters"),
    ],
)
def test_limits_refuse_one_file_and_spare_the_rest(readings, name, make, limits, cause):
    refused, spared = readings({name: make(), "b.txt": "words"}, **limits)
    assert cause in refused.reason and spared.document.text == "words"


def test_one_persons_archive_does_not_cost_the_class(readings):
    found = readings({"class.zip": zipped({"a.zip": nested(4, copies=16), "b.zip": nested(4)})})
    assert [each.outcome for each in found] == ["not_checked", "read"]


def test_a_file_that_hangs_costs_only_itself(readings):
    endless = "\\begin{quote}" * 300_000  # the search for each one's end runs to the end of the file
    found = readings({"a.tex": endless, "b.tex": endless, "c.tex": "words", "d.txt": "words"}, seconds_per_file=0.7)
    assert ["seconds_per_file" in (each.reason or "") for each in found] == [True, True, False, False]


def test_modules_in_the_working_folder_are_not_run(readings, tmp_path):
    module = "open('ran', 'w')"
    found = readings({"json.py": module, "lxml.py": module, "a.docx": (FILES / "essay.docx").read_bytes()})
    assert found[0].document and not (tmp_path / "in/ran").exists()
