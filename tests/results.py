"""What a result says, in its notices and in its report."""

from pypdf import PdfReader


def text_of(pdf):
    return " ".join(word for page in PdfReader(pdf).pages for word in page.extract_text().split())


def said(result, code):
    return next((notice["text"] for notice in result.notices if notice["code"] == code), "")
