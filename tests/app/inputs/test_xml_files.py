import pytest

TICKETS = """<?xml version="1.0" encoding="UTF-8"?>
<export><title>March</title><tickets>
<ticket id="1"><subject>Принтер</subject><body><![CDATA[a < b]]></body><tags><tag>x</tag><tag>y</tag></tags></ticket>
<ticket id="2"><subject>VPN</subject><body>c &amp;&nbsp;d</body><tags><tag>x</tag></tags></ticket>
</tickets></export>"""


@pytest.mark.parametrize(
    "content",
    [
        TICKETS,
        "\n <!-- Exported -->\n" + TICKETS.replace("\n", "\r\n"),
        TICKETS.encode("utf-8-sig"),
        TICKETS.encode("utf-16"),
        TICKETS.replace("UTF-8", "windows-1251").encode("cp1251"),
        TICKETS.replace("UTF-8", "Shift_JIS").encode("shift_jis"),
        TICKETS.replace("VPN", "VPN\x0b&#8;"),
        TICKETS.replace("<export>", '<!DOCTYPE export SYSTEM "absent.dtd"><export xmlns="urn:x">'),
        TICKETS.replace("<subject>", '<field name="subject">').replace("</subject>", "</field>"),
        TICKETS.replace("ticket ", "h:kreipinys ").replace("</ticket>", "</h:kreipinys>"),
    ],
    ids=lambda _: "",
)
def test_records_are_found_however_the_file_is_saved(read, content):
    assert read(content, "body").documents == [
        ("1", "Принтер", "a < b", None, None, {"tags": ["x", "y"]}),
        ("2", "VPN", "c &\xa0d", None, None, {"tags": ["x"]}),
    ]


@pytest.mark.parametrize(
    "content",
    [
        '<posts><row Id="1" Title="a" Body="b"/></posts>',
        "<ticket><id>1</id><subject>a</subject><body>b</body><notes><note><text>c</text></note><note><text>d</text>"
        "</note></notes></ticket>",
        '<unload><incident action="INSERT"><number>1</number><short_description>a</short_description>'
        '<description>b</description><caller_id display_value="Ann">f3</caller_id></incident></unload>',
        '<rdf:RDF><channel><title>News</title></channel><item rdf:about="1"><title>a</title>'
        "<description>b</description></item></rdf:RDF>",
        "<rss><channel><item><link>1</link><title>a</title><media:title>x</media:title><description>x</description>"
        "<content:encoded>b</content:encoded></item></channel></rss>",
    ],
)
def test_a_single_record_is_one_document(read, content):
    assert [document[:3] for document in read(content, "a.xml").documents] == [("1", "a", "b")]


def test_an_atom_entry_has_its_fullest_text_and_its_first_date(read):
    content = """<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title><entry><id>urn:1</id>
    <title type="html">Q&amp;amp;A</title><link rel="edit" href="x"/><link href="https://example.org/1"/>
    <updated>2026-03-01T00:00:00Z</updated><published>2026-02-02T10:00:00+02:00</published><summary>Short</summary>
    <author><name>Ann</name></author><category term="roads"/>
    <content type="xhtml"><div><p>Repairs <b>start</b> in June.</p><p>Use the ferry.</p></div></content>
    </entry></feed>"""
    assert read(content).documents == [
        ("urn:1", "Q&A", "Repairs start in June.\nUse the ferry.", None, "2026-02-02T08:00:00Z",
         {"author": "Ann", "category": ["roads"], "link": "https://example.org/1"})
    ]  # fmt: skip


def test_jiras_xml_has_the_columns_of_its_csv(read, staging, save):
    content = """<rss version="0.92"><channel><issue start="0" end="1" total="40"/><item>
    <title>[HD-2] Printer jams</title><key id="10">HD-2</key><summary>Printer jams</summary>
    <description>Tray two.</description><status id="6" iconUrl="x">Closed</status>
    <resolution id="3">Cannot Reproduce Anywhere</resolution><labels><label>print</label></labels>
    <created>Mon, 2 Feb 2026 10:00:00 +0100</created>
    <comments><comment id="1" author="a">Which one?</comment><comment id="2">Clean it.</comment></comments>
    <issuelinks><issuelinktype><name>Duplicate</name>
    <outwardlinks><issuelink><issuekey id="9">HD-1</issuekey></issuelink></outwardlinks>
    <inwardlinks><issuelink><issuekey id="11">HD-3</issuekey></issuelink></inwardlinks></issuelinktype></issuelinks>
    <customfields><customfield><customfieldname>Floor</customfieldname>
    <customfieldvalues><customfieldvalue>3</customfieldvalue></customfieldvalues></customfield></customfields>
    </item></channel></rss>"""
    (issue,) = read(content, answer_field="Comment").documents
    assert issue[:5] == ("HD-2", "Printer jams", "Tray two.", "Clean it.", "2026-02-02T09:00:00Z")
    expected = {"status": "Closed", "labels": ["print"], "custom_field_(floor)": 3, "duplicate_of": "HD-1"}
    assert expected.items() <= issue.metadata.items()
    with staging(save(content)) as staged:
        assert "total as 40" in staged.partial


def test_a_bugs_first_comment_is_its_text(read):
    content = """<?xml version="1.0"?><!DOCTYPE bugzilla SYSTEM "bugzilla.dtd"><bugzilla><bug><bug_id>16</bug_id>
    <creation_ts>2026-02-02 02:00:00 -0800</creation_ts><short_desc>Slow</short_desc><dup_id>15</dup_id>
    <long_desc><thetext>Search takes a minute.</thetext></long_desc><long_desc><thetext>Fixed.</thetext></long_desc>
    <long_desc isprivate="1"><thetext>Secret</thetext></long_desc>
    <attachment><filename>a.log</filename><data encoding="base64">AAAA</data></attachment></bug></bugzilla>"""
    assert read(content).documents == [
        ("16", "Slow", "Search takes a minute.", None, "2026-02-02T10:00:00Z",
         {"attachments": ["a.log"], "comment": ["Fixed."], "dup_id": 15, "duplicate_of": "15"})
    ]  # fmt: skip


def test_wordpress_gives_its_posts_and_not_the_parts_of_the_site(read):
    def item(number, kind, status):
        return f"""<item><title>t{number}</title><guid>g</guid><description/><excerpt:encoded>x</excerpt:encoded>
        <content:encoded><![CDATA[Whole]]></content:encoded><wp:post_id>{number}</wp:post_id>
        <wp:post_date>2026-02-02 12:00:00</wp:post_date><wp:post_date_gmt>2026-02-02 10:00:00</wp:post_date_gmt>
        <wp:post_type>{kind}</wp:post_type><wp:status>{status}</wp:status>
        <category domain="category">Town</category><category domain="post_tag">roads</category></item>"""

    items = item(1, "post", "publish") + item(2, "attachment", "inherit") + item(3, "post", "trash")
    assert read(f"<rss><channel>{items}</channel></rss>", timezone="Asia/Tokyo").documents == [
        ("1", "t1", "Whole", None, "2026-02-02T10:00:00Z",
         {"category": ["Town"], "status": "publish", "tags": ["roads"], "type": "post"})
    ]  # fmt: skip


def test_no_entity_is_expanded_and_no_other_file_is_read(read, refusal, save):
    other = save('<!ENTITY e "from another file">', "other.dtd").as_uri()
    body = "<rss><channel><item><title>a &e;</title></item></channel></rss>"
    for declaration in ('<!ENTITY e "b">', f'<!ENTITY e SYSTEM "{other}">', f'<!ENTITY % e SYSTEM "{other}"> %e;'):
        assert "declares the XML entity 'e'" in refusal(f"<!DOCTYPE rss [{declaration}]>{body}")
    assert read(f'<!DOCTYPE rss SYSTEM "{other}">{body}').column("title") == ["a &e;"]


@pytest.mark.parametrize(
    ("content", "cause"), [(TICKETS[:-40], "truncated"), (TICKETS.replace("VPN", "A & B"), "not valid XML")]
)
def test_damaged_xml_is_refused_at_its_record(read, refusal, content, cause):
    assert "item 2" in refusal(content)
    assert cause in refusal(content)
    assert read(content, skip_bad_rows=True).column("id") == ["1"]
