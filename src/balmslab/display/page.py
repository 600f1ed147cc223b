"""The page of a report: one file that needs no network. Whatever is put into a template is escaped."""

import base64
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from balmslab.display import words

TEMPLATES = Environment(
    loader=PackageLoader("balmslab", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {"figure": words.number, "interval": words.interval, "percent": words.percent}
TEMPLATES.filters["count"] = "{:,.0f}".format
Place = Literal["lead", "body", "appendix"]  # the contents follow the lead
_HEADING = re.compile(r'<h2 id="([\w-]+)">(.*?)</h2>')


@dataclass(frozen=True)
class Section:
    """A feature's part of the page. Those of its ``figures`` that the template does not place follow it."""

    template: str
    values: Mapping[str, Any]
    figures: Mapping[str, bytes] = field(default_factory=dict)
    place: Place = "body"

    def html(self) -> Markup:
        unplaced = dict(self.figures)

        def picture(name: str, alt: str) -> Markup:
            if name not in unplaced:
                return Markup()
            png = base64.b64encode(unplaced.pop(name)).decode()
            return Markup('<img src="data:image/png;base64,{}" alt="{}">').format(png, alt)

        body = Markup(TEMPLATES.get_template(self.template).render(self.values, figures=self.figures, picture=picture))
        return body + Markup("\n").join(picture(name, name.replace("_", " ")) for name in list(unplaced))


def report_files(title: str, sections: Iterable[Section], **values: Any) -> dict[str, bytes]:
    """report.html, and each of its figures as a file. ``values`` are those of page.html."""
    sections = list(sections)
    figures = {f"figures/{name}.png": png for section in sections for name, png in section.figures.items()}
    return {"report.html": page(title, sections, **values)} | figures


def page(title: str, sections: list[Section], **values: Any) -> bytes:
    """Its contents list has each second-level heading."""
    lead, *rest = (Markup("\n").join(s.html() for s in sections if s.place == place) for place in get_args(Place))
    body = Markup("\n").join(rest)
    contents = [(anchor, Markup(heading)) for anchor, heading in _HEADING.findall(body)]
    values = {"citation": None, "scripts": False, "params": "", "lead": lead, "body": body} | values
    template = TEMPLATES.get_template("display/page.html")
    return template.render(title=title, contents=contents, **values).encode(errors="replace")
