"""Bugzilla's XML and JSON, in which a bug's description is its first comment."""

from xml.etree.ElementTree import Element

from nearkin.inputs.formats.xml_records import first_text, record_of
from nearkin.inputs.products.adapted import Adapted, objects_in
from nearkin.inputs.tables import Record


def from_xml(bug: Element) -> Record:
    """A `bug` element, without the contents of its attachments."""
    record = {key: value for key, value in record_of(bug).items() if key not in ("long_desc", "attachment", "token")}
    if comments := bug.findall("long_desc"):
        record["description"] = first_text(comments[0], "thetext")
        record["comment"] = [first_text(each, "thetext") for each in comments[1:] if each.get("isprivate") != "1"]
    record["attachments"] = [first_text(each, "filename") for each in bug.iterfind("attachment")]
    return {"dup_id": None} | record


def from_json(bug: Record) -> Adapted | None:
    """A bug of the REST API that was fetched with its comments."""
    comments = objects_in(bug["comments"])
    if not {"summary", "creation_time"} <= bug.keys() or "description" in bug or not comments:
        return None
    return Adapted(bug | {"description": comments[0].get("text")})
