"""Templates and phrases in the reader's language."""

import tomllib
from functools import cache
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gscore import signature
from gscore_orchestrator.outputs import figures
from gscore_orchestrator.outputs.pages import charts, grids
from gscore_orchestrator.settings import Language

_PACKAGE = "gscore_orchestrator.outputs.pages"


def static_text(package: str, *names: str) -> Markup:
    return Markup("".join((files(package) / "static" / name).read_text(encoding="utf-8") for name in names))


STYLE = static_text(_PACKAGE, "page.css", "charts.css")


def load_phrases(lang: Language, package: str = _PACKAGE) -> dict[str, str]:
    """The shared phrases, and those in the package's own phrases.toml."""
    phrases = {}
    for source in dict.fromkeys((_PACKAGE, package)):
        table = tomllib.loads((files(source) / "phrases.toml").read_text(encoding="utf-8"))
        phrases.update({key: translations[lang] for key, translations in table.items()})
    return phrases


@cache
def page_environment(lang: Language, package: str = _PACKAGE) -> Environment:
    """Looks for a template in the package's templates folder, then among the shared ones."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(_PACKAGE)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    phrases = load_phrases(lang, package)

    def translate(key: str, /, **values: object) -> str:
        return phrases[key].format(**values)

    environment.globals.update(
        t=translate, phrases=phrases, lang=lang, charts=charts, grids=grids, shared_style=STYLE
    )
    formats = (
        figures.points,
        figures.interval,
        figures.change,
        figures.p_value,
        figures.percent,
        figures.thousands,
        figures.coefficient,
    )
    environment.filters.update({each.__name__: each for each in formats}, signature_parts=signature.parts)
    return environment
