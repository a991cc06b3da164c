"""What a result says, in its notices and in its report."""

import re

from pypdf import PdfReader

from damcbr.app.studies import scenarios
from damcbr.notices import Notice
from damcbr.present.text import sentences


def text_of(pdf):
    return " ".join(word for page in PdfReader(pdf).pages for word in page.extract_text().split())


def said(result, code):
    return next((notice["text"] for notice in result.notices if notice["code"] == code), "")


def numbers(text):
    """The numbers of an English text, in their order."""
    return [float(each.replace(",", "")) for each in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", text)]


def gives(text, *facts):
    """Whether the text has these facts in this order, none of them as a part of a longer word or number."""
    whole = (rf"(?<!\w)(?<!\d[.,]){re.escape(fact)}(?!\w|[.,]\d)" for fact in facts)
    return bool(re.search(".*".join(whole), text, re.DOTALL))


def day_counts(summary):
    """The counts in an import's summary that are not 0, by the last word of each."""
    return {word: int(count) for count, word in re.findall(r"(\d+)(?: \w+)*? (\w+)(?:,|\.|$)", summary) if int(count)}


def sentence(code, **values):
    """A notice as it is worded, for a test of what a window or a command shows."""
    return sentences.text_of(Notice(code, **values))


def all_trials(dam, scenario):
    """Every plan that the window ends up showing."""
    return scenarios.with_advice(scenarios.quick_trials(dam, scenario), scenario)
