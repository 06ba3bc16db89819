"""Build with ``sphinx-build -W docs docs/_build``."""

import importlib
from pathlib import Path

import skbiomarker

project = "skbiomarker"
release = skbiomarker.__version__
extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build"]
html_theme = "furo"
html_title = project
html_show_copyright = False
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
default_role = "literal"
autodoc_typehints = "none"
autodoc_default_options = {"members": True, "inherited-members": "BaseEstimator,tuple"}
numpydoc_show_class_members = False
sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "examples",
    "download_all_examples": False,
    "write_computation_times": False,
    "abort_on_example_error": True,
}

PACKAGES = """feature_selection stats datasets model_selection preprocessing io report
plot roc assay classification survival subgroups safety trial exceptions""".split()  # noqa: SIM905


def write_api_pages(app):
    """Give each package a page that lists its ``__all__``."""
    folder = Path(app.srcdir, "api")
    folder.mkdir(exist_ok=True)
    for name in (f"skbiomarker.{package}" for package in PACKAGES):
        module = importlib.import_module(name)
        listed = [n for n in module.__all__ if callable(getattr(module, n))]
        summary = "".join(f"   {n}\n" for n in listed)
        (folder / f"{name}.rst").write_text(
            f"{name}\n{'=' * len(name)}\n\n.. currentmodule:: {name}\n\n"
            f".. autosummary::\n   :nosignatures:\n\n{summary}\n"
            f".. automodule:: {name}\n"
        )


def skip_inherited_plumbing(app, what, name, obj, skip, options):
    """Leave out the inherited methods that point into scikit-learn's own manual."""
    doc = (callable(obj) and obj.__doc__) or ""
    return True if name.endswith("_request") or ":ref:" in doc else None


def setup(app):
    """Register the hooks above."""
    app.connect("builder-inited", write_api_pages)
    app.connect("autodoc-skip-member", skip_inherited_plumbing)
