"""Settings of the evaluation service."""

from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, FilePath, NonNegativeInt, PositiveInt, SecretStr

from gscore.errors import InvalidInputError
from gscore_orchestrator.models.config import ModelConfig, read_models
from gscore_orchestrator.settings import Language
from gscore_orchestrator.store.settings import StoreSettings


class EvaluationSettings(StoreSettings):
    data_dir: Path = Field(default_factory=lambda: user_data_path("gscore"))
    models_config: FilePath | None = None
    launcher: Literal["local", "kubernetes"] = "local"
    active_evaluations: PositiveInt = 2
    daily_submissions: NonNegativeInt = 10
    report_language: Language = Language.EN
    max_upload_megabytes: PositiveInt = 128

    def store_location(self) -> Path | SecretStr:
        if self.store_url:
            return self.store_url
        if self.launcher == "kubernetes":
            raise InvalidInputError(
                "GSCORE_LAUNCHER=kubernetes needs GSCORE_STORE_URL: Jobs cannot share SQLite"
            )
        # The store holds hidden references.
        self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.data_dir / "server.sqlite"

    def models(self, names: list[str]) -> list[ModelConfig]:
        """The configured models of these names; without names, all. The file is read each time."""
        if self.models_config is None:
            raise InvalidInputError("the server has no models to run; point GSCORE_MODELS_CONFIG at a file")
        configured = {model.name: model for model in read_models(self.models_config)}
        for name in names:
            if name not in configured:
                raise InvalidInputError(
                    f"the server has no model {name[:80]!r}; it has {', '.join(configured)}"
                )
        return [configured[name] for name in dict.fromkeys(names or configured)]
