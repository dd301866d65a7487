"""Jira's API, webhooks and XML export, under the column names of its CSV export."""

import re
from xml.etree.ElementTree import Element

from nearkin.inputs.columns.duplicate_links import JIRA_COLUMN, is_duplicate_type
from nearkin.inputs.formats.xml_records import first_text, record_of, text_of
from nearkin.inputs.products.adapted import Adapted, object_at, objects_in
from nearkin.inputs.tables import Record

_NAMED_OBJECTS = {"status": "Status", "priority": "Priority", "resolution": "Resolution", "issuetype": "Issue Type"}
_XML_NAMES = {"key": "Issue key", "key.id": "Issue id", "type": "Issue Type", "project.key": "Project key"}
_XML_NAMES |= {"project": "Project name", "comments": "Comment", "due": "Due date"}
_XML_OTHERS = ("title", "issuelinks", "customfields")


def from_json(body: Record) -> Adapted | None:
    """An issue, bare or in a webhook's body."""
    issue = object_at(body, "issue") or body
    fields = object_at(issue, "fields")
    if "key" not in issue or not fields:
        return None
    record = dict(issue)
    for key, column in _NAMED_OBJECTS.items():
        if key in fields:
            record[column] = object_at(fields, key).get("name", fields[key])
    # What is null or a plain value would otherwise be there twice, under one name.
    record["fields"] = {
        key: value for key, value in fields.items() if key not in _NAMED_OBJECTS or isinstance(value, dict)
    }
    if "issuelinks" in fields:
        record[JIRA_COLUMN] = [
            object_at(link, "outwardIssue").get("key")
            for link in objects_in(fields["issuelinks"])
            if "outwardIssue" in link and is_duplicate_type(object_at(link, "type").get("name"))
        ]
    return Adapted(record, deleted=body.get("webhookEvent") == "jira:issue_deleted")


def from_xml(item: Element) -> Record:
    """An `item` of the XML export. Of the attributes, which are mostly icons and internal ids, two are kept."""
    record = {
        _XML_NAMES.get(key, key): value
        for key, value in record_of(item).items()
        if key in _XML_NAMES or not ("." in key or key in _XML_OTHERS)
    }
    if "summary" not in record:
        record["summary"] = re.sub(r"^\[[^\]]*\] ", "", first_text(item, "title"))
    for field in item.iterfind("customfields/customfield"):
        values = [text_of(value) for value in field.iterfind("customfieldvalues/*")]
        record[f"Custom field ({first_text(field, 'customfieldname')})"] = values[0] if len(values) == 1 else values
    record[JIRA_COLUMN] = [
        text_of(key)
        for links in item.iterfind("issuelinks/issuelinktype")
        if is_duplicate_type(first_text(links, "name"))
        for key in links.iterfind("outwardlinks/issuelink/issuekey")
    ]
    return record
