"""Everything that `console fill` does to a page. Every click passes `_click`."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal
from urllib.parse import urlsplit

from playwright.sync_api import ElementHandle, Locator
from playwright.sync_api import Page as Tab

from storeplan.api import Fault
from storeplan_cli.console.checklist import ConsoleStep
from storeplan_cli.console.forms import FormField, FormPage

# The one button that may be pressed. It is not in the file of labels, which users can replace.
_ONLY_BUTTON = "next"
_FINAL = re.compile(r"\b(submit|publish|create|save|send|apply|confirm|delete)\b", re.IGNORECASE)
_WHAT_IT_IS = """element => ({
    ticks: element.matches('input[type=radio], input[type=checkbox], [role=radio], [role=checkbox]'),
    acts: !!element.closest('a[href], input[type=submit], input[type=image], button:not([type=button])'),
    names: [element.innerText, element.matches('input[type=button], input[type=submit]') && element.value,
            element.ariaLabel, element.title].filter(Boolean),
})"""
_CHOICES = "element => [...(element.options ?? [])].map(option => [option.value, option.label])"


class UnknownPage(Fault):
    """The page in view is not one that may be filled."""


Act = Callable[[], object]


def recognise(tab: Tab, origin: str, step: ConsoleStep) -> tuple[FormPage, list[Act]]:
    """The page in view, and what would fill it. Every field is found before any is touched."""
    _check_owner(tab, origin, step)
    # What lies behind a dialog is still visible, and has the headings of other pages.
    dialogs = tab.get_by_role("dialog")
    scope = dialogs.last if dialogs.count() else tab.locator("body")
    fitting, reasons = [], []
    for page in step.pages:
        if page.answered and scope.get_by_role("heading", name=_whole(page.heading)).count():
            try:
                fitting.append((page, [act for field in page.answered for act in _acts(scope, field)]))
            except UnknownPage as reason:
                reasons.append(str(reason))
    if len(fitting) == 1:
        return fitting[0]
    headings = ", ".join(dict.fromkeys(f"“{page.heading}”" for page in step.pages if page.answered))
    why = "It fits several forms." if fitting else " ".join(reasons) or f"Its heading is none of {headings}."
    raise UnknownPage(f"This page is not recognised. {why}")


def go_on(tab: Tab, label: str) -> bool:
    """False if the page has no such button that can be pressed."""
    button = tab.get_by_role("button", name=_whole(label), disabled=False)
    if button.count() != 1:
        return False
    _click(button.element_handle(), ticking=False)
    return True


def _click(element: ElementHandle, ticking: bool) -> None:
    """Clicks only a tick box or Next. It checks the element itself, so a wrong label cannot make it save or submit."""
    it = element.evaluate(_WHAT_IT_IS)
    names = [" ".join(name.split()) for name in it["names"]]
    if ticking:
        allowed = it["ticks"] and not it["acts"] and not any(map(_FINAL.search, names))
    else:
        allowed = bool(names) and all(name.casefold() == _ONLY_BUTTON for name in names)
    if not allowed:
        what = f"“{' / '.join(dict.fromkeys(names))}”" if names else "This control"
        raise Fault(f"{what} was not pressed. storeplan only ticks answers and presses Next.")
    element.dispatch_event("click")


def _check_owner(tab: Tab, origin: str, step: ConsoleStep) -> None:
    at = urlsplit(tab.evaluate("location.href"))
    if f"{at.scheme}://{at.netloc}" != origin:
        raise UnknownPage(f"This page is not on {origin}. Finish signing in first.")
    # Play Console puts the number of the signed-in account into its addresses.
    path = re.sub(r"^/console/u/\d+/", "/console/", at.path).rstrip("/")
    if path != step.within and not (step.marks and path.startswith(f"{step.within}/")):
        raise UnknownPage(f"This page belongs to another app or account: its address is not {origin}{step.within}.")
    # The number in the address came from the manifest, and may be another app's.
    if step.marks and not any(_shows(tab, mark) for mark in step.marks):
        raise UnknownPage(f"This page may belong to another app: it does not show {' or '.join(step.marks)}.")


def _shows(tab: Tab, text: str) -> bool:
    return any(each.is_visible() for each in tab.get_by_text(text, exact=True).all())


def _acts(scope: Locator, field: FormField) -> list[Act]:
    chosen = field.chosen or ()
    if field.sort == "text":
        box = _one(scope.get_by_role("textbox", name=_whole(field.label)), field.label)
        if not box.is_editable():
            raise UnknownPage(f"“{field.label}” cannot be edited.")
        return [partial(box.fill, text) for text in chosen if box.input_value() != text]
    if field.sort == "select":
        menu = _one(scope.get_by_role("combobox", name=_whole(field.label)), field.label)
        value = _entry(menu, field.label, chosen)
        return [] if menu.input_value() == value else [partial(menu.select_option, value)]
    if field.label:
        name = re.compile(rf"(^|\W){_pattern(field.label)}(\W|$)", re.IGNORECASE)
        scope = scope.get_by_role("radiogroup", name=name).or_(scope.get_by_role("group", name=name))
        _one(scope, field.label)
    role: Literal["radio", "checkbox"] = "radio" if field.sort == "choice" else "checkbox"
    boxes = {label: _one(scope.get_by_role(role, name=_whole(label)), label) for label in field.options}
    due = [label for label, box in boxes.items() if box.is_checked() != (label in chosen)]
    return [partial(_tick, boxes[label], label, label in chosen) for label in due if label in chosen or role != "radio"]


def _tick(box: ElementHandle, label: str, wanted: bool) -> None:
    if box.is_checked() != wanted:
        _click(box, ticking=True)
    if box.is_checked() != wanted:
        raise Fault(f"“{label}” did not take its answer.")


def _entry(menu: ElementHandle, label: str, chosen: Sequence[str]) -> str:
    """An entry shows a name beside its code, as in `Tide - com.example.tide`."""
    entries = menu.evaluate(_CHOICES)
    values = [value for value, text in entries if {value, *text.split()[-1:]} & set(chosen)]
    if len(values) != 1:
        raise UnknownPage(f"The list “{label}” has no single entry for {', '.join(chosen)}.")
    return str(values[0])


def _one(found: Locator, label: str) -> ElementHandle:
    if len(elements := found.element_handles()) != 1:
        raise UnknownPage(f"It has {'more than one' if elements else 'no'} “{label}”.")
    if not elements[0].is_enabled():
        raise UnknownPage(f"“{label}” is disabled.")
    return elements[0]


def _pattern(label: str) -> str:
    return re.sub(r"['’]", "['’]", re.escape(label).replace("/", r"\/"))


def _whole(label: str) -> re.Pattern[str]:
    return re.compile(rf"^\s*{_pattern(label)}[\s*]*$", re.IGNORECASE)
