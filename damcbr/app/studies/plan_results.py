"""What the results of what-if and replay share."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from damcbr.app.dam_state import DamState
from damcbr.app.output.results import Result
from damcbr.notices import Notice
from damcbr.present.studies.scenarios import notices_of_plans
from damcbr.present.text.language import in_english
from damcbr.present.text.sentences import notices_json, warnings_of


@dataclass(frozen=True, eq=False, repr=False)
class PlanResult(Result):
    dam: DamState

    @property
    @abstractmethod
    def scenario(self) -> str:
        """Says that this is not what happened."""

    @property
    def notices(self) -> list[dict[str, str]]:
        return notices_json(self._notices(), self.dam.units)

    @property
    def warnings(self) -> list[str]:
        return warnings_of(self._notices(), self.dam.units)

    @abstractmethod
    def _notices_by_plan(self) -> Mapping[str, Sequence[Notice]]: ...

    def _notices(self) -> list[Notice]:
        return [*notices_of_plans(self._notices_by_plan()), *self.dam.notices]

    def _caption(self) -> str:
        return " ".join([f"{self.dam.name}.", *self.warnings])

    @in_english()
    def _labels(self) -> dict[str, str]:
        return {"Dam": self.dam.name, "Label": self.scenario, "Warnings": " ".join(self.warnings)}
