"""The report as one page."""

from html import escape

from ._result import ScreenResult


def render_html(result: ScreenResult) -> str:
    """Return the page."""
    return f"<!doctype html><meta charset=utf-8><pre>{escape(result.to_text())}</pre>"
