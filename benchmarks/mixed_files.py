"""Texts as files. The quick writers need nothing installed; the others call the programs that people use."""

import html
import re
import subprocess
import tempfile
import zipfile
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from provenance.text.words import split_words

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"

_OOXML = "http://schemas.openxmlformats.org"
_PACKAGE = {
    "[Content_Types].xml": f'<Types xmlns="{_OOXML}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Override PartName="/word/document.xml" '
    'ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_OOXML}/package/2006/relationships"><Relationship Id="r1" '
    f'Type="{_OOXML}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>',
}
_TYPST = """
#set page(header: [Coursework], numbering: "1")
#for paragraph in sys.inputs.text.split("\\n\\n") { par(paragraph) }
"""
_LATEX = r"""\documentclass[twocolumn]{article}
\pagestyle{myheadings}\markright{Coursework in two columns}
\begin{document}
%s
\end{document}
"""
_TEX_SIGNS = {sign: f"\\{sign}" for sign in "%$&#_{}"} | dict.fromkeys("\\^~", " ")
_CHROMIUM = (
    "chromium --headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


def in_paragraphs(text: str) -> str:
    sentences = re.split(r"(?<=[.!?]) ", " ".join(text.split()))
    return "\n\n".join(" ".join(sentences[start : start + 6]) for start in range(0, len(sentences), 6))


def write_mixed(folder: Path, texts: Sequence[str]) -> None:
    """As docx, pdf and txt in turn."""
    folder.mkdir(parents=True, exist_ok=True)
    writers = ("docx", write_docx), ("pdf", write_pdf), ("txt", write_txt)
    for number, text in enumerate(texts):
        ending, write = writers[number % 3]
        write(folder / f"essay{number}.{ending}", text)


def write_txt(path: Path, text: str) -> None:
    path.write_bytes(text.encode())


def write_docx(path: Path, text: str) -> None:
    """A run for each sentence, as editing leaves them."""
    run = '<w:r><w:rPr><w:lang w:val="en-GB"/></w:rPr><w:t xml:space="preserve">{}</w:t></w:r>'
    paragraphs = (re.split(r"(?<=\. )", html.escape(paragraph)) for paragraph in text.split("\n\n"))
    body = "".join(f"<w:p>{''.join(map(run.format, sentences))}</w:p>" for sentences in paragraphs)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _PACKAGE.items():
            archive.writestr(name, content)
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>')


def write_pdf(path: Path, text: str) -> None:
    import typst

    path.write_bytes(typst.compile(_TYPST.encode(), sys_inputs={"text": text}, ignore_system_fonts=True))


def write_html(path: Path, text: str) -> None:
    body = "".join(f"<p>{html.escape(paragraph)}</p>\n" for paragraph in text.split("\n\n"))
    write_txt(path, f'<!doctype html><meta charset="utf-8"><title>Coursework</title>\n{body}')


def write_tex(path: Path, text: str) -> None:
    write_txt(path, _LATEX % text.translate(str.maketrans(_TEX_SIGNS)))


def libreoffice(paths: Sequence[Path], ending: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as profile:
        start = "soffice", f"-env:UserInstallation={Path(profile).as_uri()}", "--headless"
        subprocess.run([*start, "--convert-to", ending, "--outdir", folder, *paths], check=True, capture_output=True)


def chromium(page: Path, pdf: Path) -> None:
    """With the date, title, address and page number that it prints by default."""
    with tempfile.TemporaryDirectory() as profile:
        options = f"--user-data-dir={profile}", f"--print-to-pdf={pdf}", page.resolve().as_uri()
        subprocess.run([*_CHROMIUM.split(), *options], check=True, capture_output=True)


def pdflatex(source: Path, folder: Path) -> None:
    """It skips characters that its fonts lack, and then fails although the PDF is made."""
    subprocess.run(["pdflatex", "-interaction=batchmode", f"-output-directory={folder}", source], capture_output=True)


def pairs_kept(original: str, extracted: str) -> float:
    """The share of the original's neighbouring words that are still neighbours."""
    before, after = (Counter(pairwise(split_words(text).hashes.tolist())) for text in (original, extracted))
    return (before & after).total() / before.total()
