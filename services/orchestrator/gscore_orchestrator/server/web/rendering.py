"""Renders a page in the reader's language."""

from urllib.parse import quote, urlencode

from google.protobuf.timestamp_pb2 import Timestamp
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from gscore_orchestrator.outputs.pages.environment import page_environment
from gscore_orchestrator.settings import Language

PACKAGE = "gscore_orchestrator.server.web"

_LANGUAGE_COOKIE = "gscore_lang"
_YEAR = 365 * 24 * 3600


def render(request: Request, template: str, status: int = 200, **values: object) -> Response:
    chosen = request.query_params.get("lang")
    wishes = (
        chosen,
        request.cookies.get(_LANGUAGE_COOKIE),
        request.headers.get("accept-language", "")[:2].lower(),
    )
    lang = next((Language(wish) for wish in wishes if wish and wish in list(Language)), Language.EN)
    path, query = (
        (request.scope["path"], dict(request.query_params)) if request.method == "GET" else ("/", {})
    )
    page = (
        page_environment(lang, PACKAGE)
        .get_template(template)
        .render(
            viewer=getattr(request.state, "caller", None),
            here=link(path, **query),
            in_other_language=link(
                path, **query | {"lang": Language.ZH if lang is Language.EN else Language.EN}
            ),
            link=link,
            moment=moment,
            **values,
        )
    )
    response = HTMLResponse(page.encode(errors="replace"), status)
    if chosen == lang:
        response.set_cookie(_LANGUAGE_COOKIE, lang, max_age=_YEAR)
    return response


def link(path: str, /, **query: str) -> str:
    """Always a place on this server: a path that began with two slashes would name a host."""
    given = {name: value for name, value in query.items() if value}
    return f"/{quote(path.lstrip('/'))}{'?' if given else ''}{urlencode(given)}"


def go_to(place: str) -> Response:
    return RedirectResponse(place, status_code=303)


def moment(time: Timestamp) -> str:
    return f"{time.ToDatetime():%Y-%m-%d %H:%M} UTC"
