"""A Discourse topic with its posts."""

from nearkin.inputs.markup import read_html
from nearkin.inputs.products.adapted import Adapted, object_at, objects_in
from nearkin.inputs.tables import Record

_REGULAR_POST = 1
_KEPT = ("id", "title", "created_at", "slug", "category_id", "closed", "archived", "views", "like_count", "posts_count")


def from_topic(topic: Record) -> Adapted | None:
    """The first post is the text. The answer is the accepted post, or else all that others replied."""
    # The other types are notices such as "closed", and whispers, which only the staff may read.
    posts = objects_in(object_at(topic, "post_stream").get("posts"))
    posts = [post for post in posts if post.get("post_type", _REGULAR_POST) == _REGULAR_POST]
    if not posts:
        return None
    first, *later = posts
    if first.get("post_number", 1) != 1:
        raise ValueError("it is a later page of a topic, without the first post; save the topic with ?print=true")
    author, solution = first.get("username"), object_at(topic, "accepted_answer").get("post_number", "none")
    accepted = [post for post in later if post.get("accepted_answer") or post.get("post_number") == solution]
    replies = accepted or [post for post in later if not author or post.get("username") != author]
    tags = topic.get("tags")
    record = {key: topic[key] for key in _KEPT if key in topic} | {
        "text": _text(first),
        "answer": "\n\n".join(filter(None, (_text(post, "aside.quote") for post in replies))),
        "author": author,
        "tags": [tag.get("name") for tag in objects_in(tags)] or tags,
    }
    return Adapted({"created_at": first.get("created_at")} | record)


def _text(post: Record, without: str = "") -> str:
    html = post.get("cooked")
    return read_html(html, without=without)[1] if isinstance(html, str) else str(post.get("raw") or "")
