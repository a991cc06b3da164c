"""A small project, and files to bring into it."""

from datetime import date, datetime, timedelta

from damcbr.app.intake import imports
from damcbr.app.project import projects
from damcbr.telemetry.options import ReadOptions

HEAD = "date,level,rain,gates\n"
DAYS = "2020-03-01,29.0,1,0\n2020-03-02,29.1,20,2\n2020-03-03,29.05,0,0\n"
SECOND = date(2020, 3, 2)


class Desk:
    def __init__(self, folder):
        self.folder, self.path = folder, folder / "dam.damcbr"

    def bring(self, text, confirmed=False, keep_typed=None, **options):
        (self.folder / "in.csv").write_text(text)
        return imports.carry_out(
            imports.preview(self.path, [self.folder / "in.csv"], ReadOptions(**options)),
            "day shift",
            confirmed=confirmed,
            keep_typed=keep_typed,
        )

    @property
    def dam(self):
        return projects.open_dam(self.path)

    def on(self, day):
        return self.dam.record.days.loc[str(day), ["level", "rain", "gates"]].tolist()


def hours(first, last, day=4, level=29.0):
    """Each hour has 1 mm of rain, and a level 1 cm above the one before."""
    start = datetime(2020, 3, day)
    return HEAD + "".join(f"{start + timedelta(hours=h)},{level + h / 100:.2f},1,0\n" for h in range(first, last + 1))
