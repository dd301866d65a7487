"""The usual names of the columns that hold a document's fields, in English, Russian and Lithuanian."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from nearkin.inputs.options import InputOptions

FIELDS = ("id", "title", "text", "answer", "date")

# For each field, groups of names from the most telling to the least. Two columns of one group are ambiguous.
_GROUPS = {
    "id": (
        "issue key, ключ проблемы, ключ задачи, ключ запроса",
        "id, ид",
        "ticket number, ticket#, ticket no, ticket nr, tn, case number, incident number, issue number, "
        "request number, номер обращения, номер заявки, номер тикета, номер запроса, № обращения, № заявки, "
        "užklausos nr, užklausos numeris, kreipinio nr, kreipinio numeris, bilieto nr, bilieto numeris",
        "ticket id, case id, incident id, issue id, bug id, request id, conversation id, document id, doc id, "
        "id обращения, id заявки, id тикета, идентификатор, užklausos id, kreipinio id, identifikatorius",
        "article id, post id, news id, message id, question id, uuid, guid",
        "number, #, №, nr, no, номер, numeris",
        "key, ключ, sys id",
        "№ п/п, eil. nr",
        "url, permalink, ссылка, nuoroda",
    ),
    "title": (
        "subject, ticket subject, email subject, case subject, заголовок, antraštė, "
        "тема обращения, тема заявки, тема письма, užklausos tema, kreipinio tema",
        "title, headline, ticket title, issue title, article title, post title, заголовок новости",
        "тема, tema",
        "название, наименование, pavadinimas",
        "summary, short description, краткое описание, резюме, santrauka, trumpas aprašymas",
    ),
    "text": (
        "text, текст, tekstas",
        "description, body, content, message, full text, page content, ticket description, ticket text, "
        "ticket body, issue description, issue body, problem description, article text, article body, "
        "message body, message text, email body, post content, описание, содержание, сообщение, "
        "текст обращения, текст заявки, текст сообщения, текст письма, текст новости, текст статьи, текст вопроса, "
        "описание проблемы, описание заявки, описание обращения, содержание обращения, суть обращения, "
        "aprašymas, aprašas, turinys, žinutė, pranešimas, užklausos tekstas, užklausos aprašymas, "
        "problemos aprašymas, kreipinio tekstas, straipsnio tekstas",
        "question, вопрос, klausimas",
        "description text, body text, plain body, text body, content text, selftext, contents",
        "body html, html body, content html",
        "details, query, request, inquiry, complaint, problem, article, article tree, abstract, обращение, запрос, "
        "заявка, проблема, статья, новость, užklausa, kreipinys, problema, straipsnis",
    ),
    "answer": (
        "answer, ответ, atsakymas",
        "reply, response, solution, agent reply, agent response, answer text, resolution notes, resolution note, "
        "close notes, текст ответа, ответ оператора, ответ поддержки, atsakymo tekstas",
        "resolution, решение, sprendimas",
    ),
    "date": (
        "date, дата, data",
        "created, created at, created on, created time, created date, date created, creation date, create time, "
        "create date, creation time, created utc, ticket created, ticket created date, дата создания, создано, "
        "создан, создана, время создания, дата обращения, дата заявки, sukurta, sukūrimo data, užklausos data",
        "published, published at, published date, date published, publish date, publication date, pub date, "
        "post date, дата публикации, опубликовано, paskelbta, paskelbimo data, publikavimo data",
        "opened, opened at, open date, date opened, date time opened, submitted, submitted at, received, "
        "received at, date received, дата регистрации, дата поступления, registracijos data, gavimo data, gauta",
        "datetime, timestamp, date and time, дата и время, дата/время, data ir laikas",
        "sys created on, requested, time, время, laikas",
    ),
}

# The objects in which APIs wrap a record's own keys.
_WRAPPER = re.compile(r"^(?:(?:fields|_source|attributes|properties|node|data|ticket|issue|document|doc)\.)+(?=\S)")
_REMARK = re.compile(r"(?<=\w)[\s_]*[(\[].*[)\]]$|\.rendered$")
_NOISE = re.compile(r"[^\w#№]|_")


def unwrapped(name: str) -> str:
    """A folded name without its wrapper: `fields.status` is `status`."""
    return _WRAPPER.sub("", name)


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """A name without case, spacing, punctuation or diacritics."""
    return _NOISE.sub("", unicodedata.normalize("NFD", name.casefold()))


_RANKS = {
    name_key(name): (field, rank)
    for field, groups in _GROUPS.items()
    for rank, group in enumerate(groups)
    for name in group.split(", ")
}


def recognise(name: str) -> tuple[str, int] | None:
    """The field that a column of this name usually holds, and the name's rank: the lower, the more telling."""
    if len(name) > 80:
        return None
    name = _REMARK.sub("", unwrapped(name.strip().casefold())).replace("._", ". ")
    found = _RANKS.get(name_key(name))
    # `user.id` and `post.title` describe something that the record refers to; `article.body` is OTRS's own text.
    return None if re.search(r"\w\.(?:\w{3}|id)", name) and name_key(name) != "articlebody" else found


def fields_named(names: Iterable[object], options: InputOptions) -> set[str]:
    """The fields for which these names offer a column."""
    chosen = {name_key(name): field for field in FIELDS if (name := getattr(options, f"{field}_field"))}
    fields = set()
    for name in names:
        if isinstance(name, str) and 0 < len(name) <= 200:
            if name_key(name) in chosen:
                fields.add(chosen[name_key(name)])
            elif found := recognise(name):
                fields.add(found[0])
    return fields


def has_text(fields: set[str]) -> bool:
    """Whether there is something to match on."""
    return "title" in fields or "text" in fields
