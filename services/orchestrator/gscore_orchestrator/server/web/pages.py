"""All pages that need a token."""

from fastapi import APIRouter

from gscore_orchestrator.server.service import EvaluationApi
from gscore_orchestrator.server.web.evaluation_pages import add_evaluation_pages
from gscore_orchestrator.server.web.set_pages import add_set_pages
from gscore_orchestrator.server.web.upload_pages import add_upload_pages


def page_routes(api: EvaluationApi) -> APIRouter:
    router = APIRouter()
    for add_pages in (add_set_pages, add_upload_pages, add_evaluation_pages):
        add_pages(router, api)
    return router
