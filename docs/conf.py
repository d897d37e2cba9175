"""Sphinx's settings for the manual. CONTRIBUTING.md has the command.

The sources are the repository's own Markdown files, so that their links work in both places.
"""

import inspect
import re
import shutil

import modmax

project = "modmax"
release = modmax.__version__
copyright = "The modmax developers"

root_doc = "README"
include_patterns = ["*.md", "docs/*.md", "docs/*.rst"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_title = f"modmax {release}"
myst_enable_extensions = ["html_image"]
myst_heading_anchors = 4
smartquotes = False  # They would make a dash of a flag's two hyphens.
suppress_warnings = ["misc.highlighting_failure"]

default_role = "literal"  # So `name` in a docstring is code, as in Markdown.
autodoc_default_options = {"members": True, "undoc-members": True, "member-order": "bysource"}
toc_object_entries_show_parents = "hide"
autodoc_typehints = "none"


def add_contents(app, name, source):
    """List the pages in the sidebar as the README's table does, and then any others."""
    if name == root_doc:
        table = source[0].partition("## Manual")[2]
        listed = re.findall(r"\]\(([\w/-]+)\.(?:md|rst)\)", table)
        pages = dict.fromkeys([*listed, *sorted(app.env.found_docs - {root_doc})])
        source[0] += "\n".join(["\n```{toctree}\n:hidden:\n", *pages, "```"])


def add_public_names(_app, name, source):
    if name == "docs/api":
        for title, is_class in (("Functions", False), ("Classes", True)):
            source[0] += f"\n{title}\n{'-' * len(title)}\n"
            for each in modmax.__all__:
                if inspect.isclass(getattr(modmax, each)) == is_class:
                    source[0] += f"\n.. auto{'class' if is_class else 'function'}:: modmax.{each}\n"


def shorten_docstring(_app, _kind, _name, _call, _options, lines):
    """`help` repeats the shared options for every call. Here they have a page of their own."""
    if "Shared options:" in lines:
        lines[lines.index("Shared options:") :] = [
            "It also takes the :doc:`shared options <reference>`.",
            "",
        ]


def shorten_signature(_app, kind, _name, call, _options, signature, _returns):
    if kind == "class" and signature and "Args:" not in (call.__doc__ or ""):
        return "", None  # Only a call makes one.
    if kind != "function":
        return None
    parameters = inspect.signature(inspect.unwrap(call)).parameters.values()
    return str(inspect.Signature([p.replace(annotation=p.empty) for p in parameters])), None


def add_index(app, error):
    if error is None:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app):
    app.connect("source-read", add_contents)
    app.connect("source-read", add_public_names)
    app.connect("autodoc-process-docstring", shorten_docstring, priority=0)
    app.connect("autodoc-process-signature", shorten_signature)
    app.connect("build-finished", add_index)
