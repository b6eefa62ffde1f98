"""Build with ``sphinx-build -W doc doc/_build/html``."""

import os

import sklearn_wauc

project, release = "sklearn_wauc", sklearn_wauc.__version__
copyright = "the sklearn_wauc developers"

extensions = [
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "numpydoc",
    "sphinxarg.ext",
    "sphinx_gallery.gen_gallery",
]
# Links into other manuals need the network, so they are optional.
if os.environ.get("SKLEARN_WAUC_INTERSPHINX"):
    extensions.append("sphinx.ext.intersphinx")
    intersphinx_mapping = {"sklearn": ("https://scikit-learn.org/stable/", None)}

exclude_patterns = ["_build", "_templates"]
templates_path = ["_templates"]
default_role = "literal"
autodoc_typehints = "none"
numpydoc_show_class_members = False

sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "auto_examples",
    "backreferences_dir": "generated",
    "doc_module": ("sklearn_wauc",),
    "download_all_examples": False,
    "write_computation_times": False,
    "within_subsection_order": "FileNameSortKey",
}

html_theme = "pydata_sphinx_theme"
html_title = project
html_show_sourcelink = False
html_sidebars = {"index": [], "benchmarks": [], "development": []}
html_theme_options = {
    "header_links_before_dropdown": 6,
    # Other pages are short, and their examples need the width.
    "secondary_sidebar_items": {
        "**": [],
        "api": ["page-toc"],
        "flags": ["page-toc"],
        "benchmarks": ["page-toc"],
    },
}


def inherited_label(app, env, node, text):
    """Inherited scikit-learn docstrings point at labels in its own manual."""
    labels = (
        "metadata_routing",
        "meta-estimator",
        "df_output_transform",
        "sphx_glr_auto_examples_misc",
    )
    return text if node["reftarget"].startswith(labels) else None


def setup(app):
    app.connect("missing-reference", inherited_label)
