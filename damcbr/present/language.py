"""The language of the operator's pages and reports. Sentences are marked here and translated when they are shown."""

import gettext

_catalogue = gettext.NullTranslations()


def _(message: str) -> str:
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Marks a constant for the catalogues. Pass it through `_` where it is shown."""
    return message
