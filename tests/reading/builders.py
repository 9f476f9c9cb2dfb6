"""Small files made on the spot."""

import io
import zipfile
from pathlib import Path

from benchmarks.mixed_files import WORD

FILES = Path(__file__).with_name("files")  # a model-written essay, saved by LibreOffice, Chromium and pdfLaTeX
ESSAY = (FILES / "essay.txt").read_text(encoding="utf-8").strip()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def word_part(root, content, prologue=""):
    compatibility = "http://schemas.openxmlformats.org/markup-compatibility/2006"
    return f'{prologue}<w:{root} xmlns:w="{WORD}" xmlns:mc="{compatibility}">{content}</w:{root}>'


def docx(body, prologue="", **parts):
    parts = {f"word/{name}.xml": word_part(name, content) for name, content in parts.items()}
    return zipped({"word/document.xml": word_part("document", f"<w:body>{body}</w:body>", prologue), **parts})


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
