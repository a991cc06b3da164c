"""What a result says, in its notices and in its report."""

import re

from pypdf import PdfReader

from damcbr.app.studies import scenarios


def text_of(pdf):
    return " ".join(word for page in PdfReader(pdf).pages for word in page.extract_text().split())


def said(result, code):
    return next((notice["text"] for notice in result.notices if notice["code"] == code), "")


def numbers(text):
    """The numbers of an English text, in their order."""
    return [float(each.replace(",", "")) for each in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", text)]


def all_trials(dam, scenario):
    """Every plan that the window ends up showing."""
    return scenarios.with_advice(scenarios.quick_trials(dam, scenario), scenario)
